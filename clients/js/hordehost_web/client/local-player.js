// The client's own player: between the controls that a game gives and the scene that it draws.

import { rounded } from "./codecs.js";
import { LOOK_FRESH_MS } from "./constants.js";
import { Drag } from "./dragging.js";
import { Easing } from "./easing.js";
import { Smoother } from "./interpolation.js";
import { Predictor } from "./prediction.js";

/** @import { Frame, Snapshot, Welcome } from "./codecs.js" */
/** @import { Control } from "./prediction.js" */
/** @import { InputCommand, PoseCommand, Position } from "./protocol.js" */
/** @import { Room } from "./room.js" */
/** @import { Scene } from "./interpolation.js" */

/**
 * @typedef {Omit<InputCommand, "type" | "seq">
 *   | Omit<PoseCommand, "type" | "seq" | "placement">} Controls
 */

export class LocalPlayer {
  drag = new Drag();
  #room;
  #smoother = new Smoother();
  #easing = new Easing();
  /** @type {number | null} */
  #seat = null;
  /** @type {number | null} */
  #yaw = null;
  /** @type {number | null} Null until the host has said where the player is. */
  #placement = null;
  #teleports = 0;
  #drawn = { tick: 0, atMs: Number.NEGATIVE_INFINITY };

  /** @param {Room} room */
  constructor(room) {
    this.#room = room;
    this.predictor = new Predictor(room, (body, walked) => {
      const nowMs = performance.now();
      const point = room.scenario.blockers ? this.#easing.follow(body, nowMs, walked) : body;
      this.#smoother.moveTo(point, nowMs, 1000 / room.scenario.tick_rate);
    });
  }

  get ready() {
    if (this.#seat === null || this.#room.isHeld(this.#seat)) return false;
    return this.#placement !== null && this.predictor.window.maySend;
  }

  /** The moment that the player sees, as shots name it. */
  get onScreen() {
    const isFresh = performance.now() - this.#drawn.atMs < LOOK_FRESH_MS;
    // A solid player must meet enemies that the prediction has had.
    const last = this.#room.scenario.blockers ? this.predictor.tick : Number.POSITIVE_INFINITY;
    const tick = Math.min(isFresh ? this.#drawn.tick : this.#room.tick, last);
    return { tick: Math.floor(tick), fraction: tick % 1 };
  }

  /**
   * The next input or pose, as the host would have it.
   * @param {Controls} controls
   * @returns {Control}
   */
  control(controls) {
    const known = {
      ...("tick" in controls ? {} : this.onScreen),
      seq: this.predictor.window.nextSeq,
    };
    if (!("position" in controls)) return rounded({ ...controls, ...known, type: "input" });
    if (this.#room.scenario.players.movement === "inputs") {
      throw new TypeError("a position needs a scenario with players.movement: poses");
    }
    return rounded({ ...controls, ...known, placement: this.#placement ?? 0, type: "pose" });
  }

  /** @param {Control} control */
  play(control) {
    this.#yaw = control.yaw;
    this.predictor.add(control);
    if (control.type === "pose" && !this.drag.isOn) {
      const [x, y, z] = control.position;
      this.drag.shownAt({ x, y, z }, performance.now());
    }
  }

  /**
   * Put the predicted player in a scene that is about to be drawn.
   * @param {Scene} scene
   * @param {number} nowMs
   */
  addTo(scene, nowMs) {
    this.#drawn = { tick: scene.tick, atMs: nowMs };
    const me = scene.players.find(({ seat }) => seat === this.#seat);
    const predicted = this.predictor.predicted && this.#smoother.at(nowMs);
    const wanted = this.drag.isOn ? me : predicted;
    if (me && wanted) {
      Object.assign(me, this.drag.eased(wanted, nowMs), { facing: this.#yaw ?? me.facing });
      this.drag.shownAt(me, nowMs);
    }
    return scene;
  }

  /** @param {Welcome} welcome */
  resume(welcome) {
    this.#seat = welcome.seat;
    if (welcome.rewound) this.#placement = null;
    this.predictor.window.resume(welcome);
  }

  /**
   * Take a frame or snapshot that the room has taken.
   * @param {Frame | Snapshot} message
   * @returns {Position | null} Where the host has put the player, if the placement is new.
   */
  follow(message) {
    if (this.#seat === null) return null;
    const moved = this.#room.latest("movement_changed", this.#seat);
    if (moved?.placement !== this.#placement) this.#easing.snap();
    this.predictor.follow(message, this.#seat);
    const teleports = this.#room.teleports[this.#seat];
    if (teleports !== this.#teleports) this.#smoother.snap();
    this.#teleports = teleports;
    const { tick, players, scenario } = this.#room;
    const isGrabbed = Boolean(players.get(this.#seat)?.grab);
    this.drag.follow(tick, isGrabbed, this.onScreen.tick, scenario.tick_rate);
    if (this.drag.isOn && this.#placement !== null) return null;
    if (!moved || moved.placement === this.#placement) return null;
    this.#placement = moved.placement;
    return [moved.x, moved.y, moved.z];
  }
}
