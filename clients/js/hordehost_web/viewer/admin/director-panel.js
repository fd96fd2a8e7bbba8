// What an admin sees of one room's directors, and can do to them.

import { h, pause } from "../dom.js";
import { reasonOf } from "../format.js";
import { button, section, select } from "../widgets.js";
import { Charts } from "./charts.js";
import { Decisions } from "./decisions.js";

/** @import { Session } from "../session/session.js" */
/** @import { ConsoleClient } from "../console.js" */

const SAMPLE_INTERVAL_MS = 500;
const RETRY_MS = 1000;
/** @type {[string, string][]} */
const ACTIONS = [
  ["Start", "start"],
  ["Stop", "stop"],
  ["Reset", "reset"],
  ["Next wave", "next_wave"],
  ["Crescendo", "crescendo"],
  ["Clear", "despawn_all"],
];
const SETTINGS = /** @type {const} */ (["pattern", "effect", "curve"]);

export class DirectorPanel {
  #api;
  #path;
  #closing = new AbortController();
  #charts = new Charts();
  #decisions = new Decisions();
  /** @type {{ kind: string, id: string }[]} */
  #catalog = [];
  #chosen = { spawner: "", kind: "" };

  /** @param {ConsoleClient} api @param {Session} session */
  constructor(api, session) {
    this.#api = api;
    this.session = session;
    this.room = api.nameOf(session);
    this.#path = `rooms/${this.room}`;
    const { scenario } = session.client;
    this.#chosen = { spawner: scenario.spawners[0], kind: [...session.looks.keys()][0] };
    this.#repeat(SAMPLE_INTERVAL_MS, async () => this.#charts.sample(await api.call(this.#path)));
    this.#repeat(RETRY_MS, async () => {
      for await (const line of api.lines(`${this.#path}/decisions`, this.#closing.signal)) {
        this.#decisions.add(line);
      }
    });
    this.#control("catalog", { kind: SETTINGS }).then((result) => {
      this.#catalog = result?.entries ?? [];
    });
  }

  close() {
    this.#closing.abort();
  }

  /**
   * A failure is passed over, since a room is now and then between hosts.
   * @param {number} pauseMs @param {() => Promise<void>} work
   */
  async #repeat(pauseMs, work) {
    while (!this.#closing.signal.aborted) {
      await work().catch(() => {});
      await pause(pauseMs);
    }
  }

  /** @param {string} action @param {object} args */
  async #control(action, args) {
    try {
      return (await this.#api.call(`${this.#path}/control`, { action, args })).result;
    } catch (error) {
      this.session.log.warn(reasonOf(error));
    }
  }

  view() {
    const { scenario } = this.session.client;
    const { spawner } = this.#chosen;
    if (!spawner) return [];
    const chooser =
      scenario.spawners.length > 1
        ? select("Spawner", scenario.spawners, spawner, (name) => this.#choose({ spawner: name }))
        : `${spawner} · ${scenario.posts[spawner].type}`;
    return [
      section("Director", chooser, this.#charts.view(spawner)),
      section("Controls", null, this.#controls(), this.#doors()),
      this.#decisions.view(spawner),
    ];
  }

  /** @param {object} choice */
  #choose(choice) {
    Object.assign(this.#chosen, choice);
  }

  #controls() {
    const { spawner, kind } = this.#chosen;
    const now = this.session.client.room.latest("spawner_changed", spawner);
    const settings = SETTINGS.map((setting) => {
      const value = now?.[setting];
      const ids = this.#catalog.filter((entry) => entry.kind === setting).map(({ id }) => id);
      const set = (/** @type {string} */ id) =>
        this.#control(`set_${setting}`, { spawner, [setting]: id });
      if (!value) return h("span");
      return h(
        "label.hint",
        {},
        setting,
        select(setting, [...new Set([...ids, value])], value, set),
      );
    });
    const kinds = [...this.session.looks.keys()];
    return h(
      "div.grid",
      {},
      ACTIONS.map(([text, action]) => button(text, () => this.#control(action, { spawner }))),
      settings,
      h(
        "div.buttons",
        {},
        select("Kind", kinds, kind, (name) => this.#choose({ kind: name })),
        button("Spawn one", () => this.#control("spawn", { spawner, kind })),
      ),
    );
  }

  #doors() {
    const { room, scenario } = this.session.client;
    const buttons = Object.entries(scenario.doors).map(([door, start]) => {
      const open = !(room.latest("door_changed", door) ?? start).open;
      return button(`${open ? "Open" : "Shut"} ${door}`, () =>
        this.#control("set_door", { door, open }),
      );
    });
    return buttons.length > 0 && h("div.grid", {}, buttons);
  }
}
