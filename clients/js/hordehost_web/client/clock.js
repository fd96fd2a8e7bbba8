// The host's time and the time to draw, from when frames and pongs arrive.

import {
  CLOCK_EASING,
  CLOCK_JUMP_MS,
  JITTER_MAX_MS,
  JITTER_WINDOW_MS,
  LATE_SHARE,
  PING_MS,
  PONGS_KEPT,
  STALLED_LATE_SHARE,
} from "./constants.js";

/** A recording may be fed much faster than it was played. */
const WINDOW_FRAMES = 256;

export class Clock {
  /** @type {{ atMs: number, offsetMs: number }[]} How far the match was ahead as each frame came. */
  #recent = [];
  /** @type {Float64Array | null} Those offsets in rising order, once they are asked for. */
  #sorted = null;
  #easedMs = Number.NaN;
  #readMs = 0;

  /**
   * Note that the frame for `matchMs` came at `atMs`.
   * @param {number} matchMs
   * @param {number} atMs
   */
  observe(matchMs, atMs) {
    const recent = this.#recent;
    recent.push({ atMs, offsetMs: matchMs - atMs });
    while (recent.length > WINDOW_FRAMES || recent[0].atMs <= atMs - JITTER_WINDOW_MS)
      recent.shift();
    this.#sorted = null;
  }

  /** Forget the frames so far, since a new host keeps its own time. */
  reset() {
    this.#offsetMs(0); // What they say serves until the next one comes.
    this.#recent = [];
  }

  /**
   * The match time of a frame that arrives at `nowMs` without any delay.
   * @param {number} nowMs
   */
  soonest(nowMs) {
    return nowMs + this.#offsetMs(1);
  }

  /**
   * The match time that most frames have reached by `nowMs`. It runs smoothly.
   * @param {number} nowMs
   */
  steady(nowMs) {
    const lateMs = this.#offsetMs(LATE_SHARE);
    const stalls = this.#offsetMs(0.5) - lateMs > JITTER_MAX_MS;
    const usualMs = stalls ? this.#offsetMs(STALLED_LATE_SHARE) : lateMs;
    const error = usualMs - this.#easedMs;
    const most = CLOCK_EASING * Math.max(0, nowMs - this.#readMs);
    if (Math.abs(error) < CLOCK_JUMP_MS) this.#easedMs += Math.max(-most, Math.min(most, error));
    else this.#easedMs = usualMs;
    this.#readMs = nowMs;
    return nowMs + this.#easedMs;
  }

  /** @param {number} share Which quantile of the recent offsets, from 0 to 1. */
  #offsetMs(share) {
    this.#sorted ??= Float64Array.from(this.#recent, (frame) => frame.offsetMs).sort();
    const { length } = this.#sorted;
    return this.#sorted[Math.min(length - 1, Math.floor(length * share))] ?? Number.NaN;
  }
}

export class Pinger {
  /** @type {number[]} */
  #tripsMs = [];
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;

  /** The network's round trip, or null if no pong has come. */
  get roundTripMs() {
    return this.#tripsMs.length ? Math.min(...this.#tripsMs) : null;
  }

  /**
   * Start over, on a new socket.
   * @param {() => void} ping
   * @param {number} tickMs
   */
  start(ping, tickMs) {
    this.stop();
    this.#tripsMs = [];
    // A pong waits for the next tick. Pings drift against the ticks, so that one waits little.
    this.#timer = setInterval(ping, PING_MS + tickMs / PONGS_KEPT);
    ping();
  }

  stop() {
    clearInterval(this.#timer);
  }

  /** @param {number} tripMs */
  note(tripMs) {
    this.#tripsMs = [...this.#tripsMs, tripMs].slice(-PONGS_KEPT);
  }
}
