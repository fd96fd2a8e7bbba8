// Where to draw a predicted player, so that a correction shows as a glide and not as a jump.

/** @import { Point } from "./interpolation.js" */

const EASING_MPS = 1.8;
/** Beyond this gap, each further metre adds that much speed, so that a hard blow still looks it. */
const [NEAR_M, FAR_PER_S] = [1, 10];
const ZERO = { x: 0, y: 0, z: 0 };

/** @type {(a: Point, b: Point) => number} */
const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
/** @type {(a: Point, share: number, b: Point) => Point} */
const plus = (a, share, b) => ({
  x: a.x + share * b.x,
  y: a.y + share * b.y,
  z: a.z + share * b.z,
});

export class Easing {
  /** @type {Point | null} */
  #to = null;
  #offset = ZERO;
  #sinceMs = 0;

  /** Go to the next point at once. */
  snap() {
    this.#to = null;
  }

  /**
   * Take a new prediction, and give the point to draw. The player's own walking shows at once, but
   * only as far as it closes the gap. One who is knocked back would else walk on into the crowd.
   * @param {Point} to
   * @param {number} nowMs
   * @param {Point} [walked] By how much their input has changed it.
   */
  follow(to, nowMs, walked = ZERO) {
    const gapM = Math.sqrt(dot(this.#offset, this.#offset));
    const speedMps = EASING_MPS + FAR_PER_S * Math.max(gapM - NEAR_M, 0);
    const kept = gapM && Math.max(1 - (speedMps * (nowMs - this.#sinceMs)) / 1000 / gapM, 0);
    const offset = this.#to ? plus(plus(this.#to, kept, this.#offset), -1, to) : ZERO;
    const squared = dot(walked, walked);
    const share = squared && Math.min(Math.max(-dot(offset, walked) / squared, 0), 1);
    [this.#to, this.#offset, this.#sinceMs] = [to, plus(offset, share, walked), nowMs];
    return plus(to, 1, this.#offset);
  }
}
