// All that the page keeps while it is in one room, as a player or a spectator.

import { reasonOf } from "../format.js";
import { Effects } from "../map/effects.js";
import { Ground } from "../map/ground.js";
import { looksOf } from "../map/kinds.js";
import { EventLog } from "./event-log.js";
import { GameControls } from "./game-controls.js";
import { Notices } from "./notices.js";
import { ReplayControls } from "./replay-controls.js";
import { RequestForms } from "./request-forms.js";

/** @import { Client } from "../../client/index.js" */

const WATCHING_DELAY_MS = 50;

export class Session {
  /** Null while a level loads. @type {Ground | null} */
  ground = null;
  /** @type {ReturnType<typeof looksOf>} */
  looks = new Map();
  /** The kinds of enemy that have been in play. @type {Set<string>} */
  kindsSeen = new Set();
  /** Only for a recording. @type {ReplayControls | null} */
  replayControls = null;
  room = "";

  /** @param {Client} client One that has yet to connect. */
  constructor(client) {
    this.client = client;
    this.effects = new Effects(this.client);
    this.log = new EventLog(this.client, () => this.controls.isDescribed);
    this.notices = new Notices(this.client);
    this.controls = new GameControls(this.client, this.notices);
    this.requestForms = new RequestForms(this.client, this.request, this.log);
    this.client.on("welcome", ({ room }) => {
      this.room = room;
    });
    this.client.onLevel((_, outdated) => this.#loadLevel(outdated));
    this.client.on("spawned", ({ kind }) => this.kindsSeen.add(kind));
    this.client.on("snapshot", () => {
      for (const { kind } of this.client.room.enemies.values()) this.kindsSeen.add(kind);
    });
  }

  async begin() {
    const { client } = this;
    try {
      await client.connect();
      this.looks = looksOf(client.scenario);
      await client.mesh();
    } catch (error) {
      await client.leave();
      throw error;
    }
    // One who only watches gains nothing from the freshest picture, and would see each late frame.
    if (client.seat === null) client.extraDelayMs = WATCHING_DELAY_MS;
    if (client.scenario.replay) this.replayControls = new ReplayControls(client, this.request);
  }

  /** @param {AbortSignal} outdated */
  async #loadLevel(outdated) {
    this.ground = null;
    const mesh = await this.client.mesh();
    if (!outdated.aborted) this.ground = new Ground(mesh, this.client.scenario.obstacles ?? []);
  }

  /**
   * A request whose refusal is shown, and not thrown.
   * @param {string} action @param {Record<string, unknown>} args
   */
  request = (action, args = {}) =>
    this.client.request(action, args).catch((error) => this.log.warn(reasonOf(error)));

  /** Whole seconds from now, rounded up. @param {number} tick */
  secondsUntil(tick) {
    const { room, scenario } = this.client;
    return Math.max(0, Math.ceil((tick - room.tick) / scenario.tick_rate));
  }
}
