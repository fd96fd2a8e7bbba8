// Which tick to draw, from when frames arrive.

const WINDOW_MS = 2000;
/** How much faster or slower than real time the picture may run to catch up. */
const SLEW = 0.1;
/** Further off than this, it jumps. */
const JUMP_MS = 250;

export class Clock {
  /** @type {{ atMs: number, leadMs: number }[]} Frames that no later one has come sooner than. */
  #soonest = [];
  #leadMs = Number.NaN;
  #readMs = 0;

  /**
   * Note that the frame for `matchMs` came at `atMs`.
   * @param {number} matchMs
   * @param {number} atMs
   */
  observe(matchMs, atMs) {
    // A frame can be late but never early, so the soonest of the recent ones tells the time.
    const leadMs = matchMs - atMs;
    this.#soonest = this.#soonest.filter((it) => it.leadMs > leadMs && it.atMs > atMs - WINDOW_MS);
    this.#soonest.push({ atMs, leadMs });
  }

  /** Forget the frames so far, since a new host keeps its own time. */
  reset() {
    this.#soonest = [];
  }

  /**
   * The match time of a frame that would arrive at `nowMs` without delay.
   * @param {number} nowMs
   */
  matchMs(nowMs) {
    const target = this.#soonest[0]?.leadMs ?? this.#leadMs;
    const error = target - this.#leadMs;
    const most = SLEW * Math.max(0, nowMs - this.#readMs);
    if (Math.abs(error) < JUMP_MS) this.#leadMs += Math.max(-most, Math.min(most, error));
    else this.#leadMs = target;
    this.#readMs = nowMs;
    return nowMs + this.#leadMs;
  }
}
