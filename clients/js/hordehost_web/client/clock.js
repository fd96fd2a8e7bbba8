// The host's time and the time to draw, from when frames and pongs arrive.

const WINDOW_MS = 3000;
/** The share of frames that may come too late to be drawn toward. More delay would cost rewind. */
const LATE_SHARE = 0.2;
/** How much faster or slower than real time the picture may run to catch up. */
const SLEW = 0.1;
/** Further off than this, it jumps. */
const JUMP_MS = 250;

export class Clock {
  /** @type {{ atMs: number, leadMs: number }[]} How far the match was ahead as each frame came. */
  #recent = [];
  #soonestMs = Number.NaN;
  #usualMs = Number.NaN;
  #easedMs = Number.NaN;
  #readMs = 0;

  /**
   * Note that the frame for `matchMs` came at `atMs`.
   * @param {number} matchMs
   * @param {number} atMs
   */
  observe(matchMs, atMs) {
    this.#recent = this.#recent.filter((frame) => frame.atMs > atMs - WINDOW_MS);
    this.#recent.push({ atMs, leadMs: matchMs - atMs });
    const leads = this.#recent.map((frame) => frame.leadMs).sort((a, b) => a - b);
    this.#soonestMs = leads[leads.length - 1];
    this.#usualMs = leads[Math.floor(leads.length * LATE_SHARE)];
  }

  /** Forget the frames so far, since a new host keeps its own time. */
  reset() {
    this.#recent = [];
  }

  /**
   * The match time of a frame that arrives at `nowMs` without any delay.
   * @param {number} nowMs
   */
  soonest(nowMs) {
    return nowMs + this.#soonestMs;
  }

  /**
   * The match time that most frames have reached by `nowMs`. It runs smoothly.
   * @param {number} nowMs
   */
  steady(nowMs) {
    const error = this.#usualMs - this.#easedMs;
    const most = SLEW * Math.max(0, nowMs - this.#readMs);
    if (Math.abs(error) < JUMP_MS) this.#easedMs += Math.max(-most, Math.min(most, error));
    else this.#easedMs = this.#usualMs;
    this.#readMs = nowMs;
    return nowMs + this.#easedMs;
  }
}

const PINGS_KEPT = 8;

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
    // A pong waits for the next tick. A little over a second apart, some ping comes just in time.
    this.#timer = setInterval(ping, 1000 + tickMs / PINGS_KEPT);
    ping();
  }

  stop() {
    clearInterval(this.#timer);
  }

  /** @param {number} tripMs */
  note(tripMs) {
    this.#tripsMs = [...this.#tripsMs, tripMs].slice(-PINGS_KEPT);
  }
}
