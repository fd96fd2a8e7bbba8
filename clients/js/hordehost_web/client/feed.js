// A room's stream without a socket: messages in; events, the replica and the scene out.

import { Clock } from "./clock.js";
import { codecFor } from "./codecs.js";
import { EXTRAPOLATION_MS } from "./constants.js";
import { Emitter } from "./emitter.js";
import { Interpolator } from "./interpolation.js";
import { EVENTS, FROM_HOST } from "./protocol.js";
import { Room } from "./room.js";

/** @import { Data, Events, Format, Message, Messages, RoomEvent } from "./codecs.js" */
/** @import { Status } from "./connector.js" */
/** @import { Position } from "./protocol.js" */

/**
 * What can be listened to: each event and each message by its name, every event as `event`, the
 * enemies that a view shows and hides, a client's `status`, where the host has `placed` its player,
 * and the token once it is `saved`.
 * @typedef {Events & Messages & Record<"enemy_entered" | "enemy_left", { id: number }>
 *   & { event: RoomEvent, status: Status, placed: Position, saved: string }} News
 */

const OWN_NAMES = ["event", "enemy_entered", "enemy_left", "status", "placed", "saved"];
const NAMES = [...[...EVENTS, ...FROM_HOST].map(([, name]) => name), ...OWN_NAMES];
/** How much of the past is kept to draw from. */
const HISTORY_MS = 500;

/** @extends {Emitter<News>} */
export class Feed extends Emitter {
  room = new Room();
  /** @type {number | null} The number of the last event. */
  seq = null;
  /** More delay than the scene needs. It rides out worse jitter, but uses up a shooter's rewind. */
  extraDelayMs = 0;
  /** @protected */
  codec;
  #speed = 1;
  /** @protected */
  clock = new Clock();
  #drawnTick = 0;
  /** Whether the next tick is sure to come: not while a party gathers, nor in a replay. */
  #isRunning = false;
  #interpolator = new Interpolator();
  /** The level that `#interpolator` has the past of. */
  #levelId = "";

  /** @param {Format} format */
  constructor(format = "msgpack") {
    super(NAMES);
    this.codec = codecFor(format);
  }

  get scenario() {
    return this.room.scenario;
  }

  /** How many times faster than real time the frames come, as in a replay. */
  get speed() {
    return this.#speed;
  }

  set speed(speed) {
    if (!(speed > 0)) throw new RangeError(`speed must be above 0, not ${speed}`);
    if (speed === this.#speed) return;
    this.#speed = speed;
    this.clock = new Clock();
    this.#observe(performance.now());
  }

  /**
   * Take a host's next message. Listeners find the room already changed by it.
   * @param {Data} data
   * @param {number} nowMs When it came.
   */
  receive(data, nowMs = performance.now()) {
    const message = this.codec.decode(data);
    if (message) this.take(message, nowMs);
    return message;
  }

  /**
   * What to draw at `nowMs`.
   * @param {number} nowMs On the clock of `performance.now()`.
   */
  scene(nowMs = performance.now()) {
    // A tick behind the stream, so that there is a later one to move toward.
    const tick = this.ticksIn(this.clock.steady(nowMs) - this.extraDelayMs) - 1;
    const last =
      this.#interpolator.latestTick + (this.#isRunning ? this.ticksIn(EXTRAPOLATION_MS) : 0);
    if (Math.min(tick, last) > this.#drawnTick) this.#drawnTick = Math.min(tick, last);
    return this.#interpolator.draw(this.#drawnTick);
  }

  /**
   * The room at a recent tick, which may have a fraction.
   * @param {number} tick
   */
  sceneAt(tick) {
    return this.#interpolator.at(tick);
  }

  /**
   * Apply a message, and only then tell the listeners.
   * @protected
   * @param {Message} message
   * @param {number} nowMs
   */
  take(message, nowMs) {
    this.apply(message, nowMs);
    for (const event of message.type === "frame" ? message.events : []) {
      this.emit("event", event);
      this.emit(event.event, event);
    }
    if (message.type === "frame" && message.changes) {
      for (const id of message.changes.left) this.emit("enemy_left", { id });
      for (const id of message.changes.entered) this.emit("enemy_entered", { id });
      return;
    }
    this.emit(message.type, message);
    if (message.type === "motion" && message.frame) this.emit("frame", message.frame);
  }

  /**
   * @protected
   * @param {Message} message
   * @param {number} nowMs
   */
  apply(message, nowMs) {
    if (message.type === "frame") {
      for (const event of message.events) this.room.apply(event);
      this.seq = message.seq;
      if (this.room.move(message) && !message.changes) this.#endTick(nowMs);
    } else if (message.type === "motion") {
      this.room.move(message.frame ?? { tick: this.room.tick, table: message.table });
      if (message.frame) this.#endTick(nowMs);
    } else if (message.type === "snapshot") {
      if (message.tick < this.room.tick) {
        this.clock = new Clock();
        this.#drawnTick = 0;
      }
      this.room.restore(message);
      this.seq = message.seq;
      this.#record(nowMs);
    } else if (message.type === "welcome") {
      this.room.welcome(message.scenario);
      this.clock.reset();
      this.#isRunning = false;
      if (message.rewound) this.seq = null;
    }
  }

  /** @param {number} nowMs */
  #endTick(nowMs) {
    this.#isRunning = !this.scenario.replay;
    this.#record(nowMs);
  }

  /** @param {number} nowMs */
  #record(nowMs) {
    if (this.#levelId !== this.room.levelId) this.#interpolator = new Interpolator();
    this.#levelId = this.room.levelId;
    this.#observe(nowMs);
    this.#interpolator.record(this.room, this.ticksIn(HISTORY_MS + this.extraDelayMs));
  }

  /** @param {number} nowMs */
  #observe(nowMs) {
    this.clock.observe(this.room.tick / this.ticksIn(1), nowMs);
  }

  /**
   * @protected
   * @param {number} ms
   */
  ticksIn(ms) {
    return (ms * this.#speed * this.scenario.tick_rate) / 1000;
  }
}
