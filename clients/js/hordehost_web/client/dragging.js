// Where to draw a client's own player while an enemy holds them, and on either side of that.

/** @import { Point } from "./interpolation.js" */

/** How long the drawn player takes to get from the predicted place to the host's, and back. */
const EASE_MS = 300;

/** From a grab until the screen has reached its end, a player is drawn as a teammate is. */
export class Drag {
  isOn = false;
  #untilTick = 0;
  #hasSwitched = false;
  #shown = { x: 0, y: 0, z: 0, atMs: Number.NEGATIVE_INFINITY };
  #offset = { ...this.#shown };

  /**
   * @param {number} tick @param {boolean} isGrabbed @param {number} screenTick
   * @param {number} tickRate
   */
  follow(tick, isGrabbed, screenTick, tickRate) {
    const [wasOn, easedTick] = [this.isOn, tick + Math.ceil((EASE_MS * tickRate) / 1000)];
    if (isGrabbed) this.#untilTick = wasOn ? Math.max(this.#untilTick, tick + 1) : easedTick;
    this.#untilTick = Math.min(this.#untilTick, easedTick); // The room may have been rewound.
    this.isOn = isGrabbed || (wasOn && screenTick < this.#untilTick);
    this.#hasSwitched ||= this.isOn !== wasOn;
  }

  /** Note where the player is drawn. @param {Point} point @param {number} atMs */
  shownAt({ x, y, z }, atMs) {
    this.#shown = { x, y, z, atMs };
  }

  /** @param {Point} wanted @param {number} nowMs */
  eased({ x, y, z }, nowMs) {
    const shown = this.#shown;
    if (this.#hasSwitched) {
      this.#offset = { x: shown.x - x, y: shown.y - y, z: shown.z - z, atMs: shown.atMs };
      this.#hasSwitched = false;
    }
    const offset = this.#offset;
    const left = Math.max(0, Math.min(1, 1 - (nowMs - offset.atMs) / EASE_MS));
    return { x: x + left * offset.x, y: y + left * offset.y, z: z + left * offset.z };
  }
}
