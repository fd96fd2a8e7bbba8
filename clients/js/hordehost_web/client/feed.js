// A room's stream without a socket: messages in; events, the replica and the scene out.

import { Clock } from "./clock.js";
import { codecFor } from "./codecs.js";
import { Emitter } from "./emitter.js";
import { EVENTS, FROM_HOST } from "./protocol.js";
import { Room } from "./room.js";
import { History } from "./scene.js";

/** @import { Data, Events, Format, Frame, Message, Messages, RoomEvent } from "./codecs.js" */
/** @import { Status } from "./link.js" */

/**
 * What can be listened to: each event and each message by its name, every event as `event`, and a
 * client's `status`.
 * @typedef {Events & Messages & { event: RoomEvent, status: Status }} News
 */

const NAMES = [...[...EVENTS, ...FROM_HOST].map(([, name]) => name), "event", "status"];
/** How much more than the delay is kept, for frames that come in a burst. */
const SPARE_MS = 300;

/** @extends {Emitter<News>} */
export class Feed extends Emitter {
  room = new Room();
  /** @type {number | null} The number of the last event. */
  seq = null;
  /** How far behind the stream the scene is, so that there is a later tick to move toward. */
  delayMs = 100;
  /** @protected */
  codec;
  #speed = 1;
  #clock = new Clock();
  #history = new History();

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
    this.#clock = new Clock();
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
    return this.sceneAt(this.tickAt(nowMs));
  }

  /**
   * The room at a recent tick, which may have a fraction.
   * @param {number} tick
   */
  sceneAt(tick) {
    return this.#history.at(tick);
  }

  /**
   * @protected
   * @param {number} nowMs
   */
  tickAt(nowMs) {
    return this.#ticks(this.#clock.matchMs(nowMs) - this.delayMs);
  }

  /**
   * @protected
   * @param {Message} message
   * @param {number} nowMs
   */
  take(message, nowMs) {
    if (message.type === "frame") {
      this.#advance(message, nowMs);
    } else if (message.type === "snapshot") {
      if (message.tick < this.room.tick) this.#clock.reset();
      this.room.restore(message);
      this.seq = message.seq;
      this.#record(nowMs);
    } else if (message.type === "welcome") {
      this.room.scenario = message.scenario;
      this.#clock.reset();
      if (message.rewound) this.seq = null;
    }
    this.emit(message.type, message);
  }

  /**
   * @param {Frame} frame
   * @param {number} nowMs
   */
  #advance(frame, nowMs) {
    for (const event of frame.events) this.room.apply(event);
    this.seq = frame.seq;
    if (this.room.move(frame)) this.#record(nowMs);
    for (const event of frame.events) {
      this.emit("event", event);
      this.emit(event.event, event);
    }
  }

  /** @param {number} nowMs */
  #record(nowMs) {
    this.#observe(nowMs);
    this.#history.record(this.room, this.#ticks(this.delayMs + SPARE_MS));
  }

  /** @param {number} nowMs */
  #observe(nowMs) {
    this.#clock.observe(this.room.tick / this.#ticks(1), nowMs);
  }

  /** @param {number} ms */
  #ticks(ms) {
    return (ms * this.#speed * this.scenario.tick_rate) / 1000;
  }
}
