// The ground from above, with +x to the right and +z up.

const SCALE_MIN = 0.05;
const SCALE_MAX = 160;
const FOLLOW_S = 0.12;

/** @typedef {{ left: number, right: number, bottom: number, top: number }} Bounds */

export class Camera {
  x = 0;
  z = 0;
  /** CSS pixels to a metre. */
  scale = 20;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  /** @param {number} z */
  screenY(z) {
    return this.height / 2 - (z - this.z) * this.scale;
  }

  /** @param {ArrayLike<number>} position [x, y, z] @returns {[number, number]} */
  screen(position) {
    return [this.screenX(position[0]), this.screenY(position[2])];
  }

  /** @param {number} screenX @param {number} screenY */
  ground(screenX, screenY) {
    return {
      x: this.x + (screenX - this.width / 2) / this.scale,
      z: this.z - (screenY - this.height / 2) / this.scale,
    };
  }

  /** @param {number} screenX @param {number} screenY @param {number} marginPx */
  sees(screenX, screenY, marginPx) {
    return (
      Math.abs(screenX - this.width / 2) < this.width / 2 + marginPx &&
      Math.abs(screenY - this.height / 2) < this.height / 2 + marginPx
    );
  }

  /** @param {number} rightPx @param {number} downPx */
  drag(rightPx, downPx) {
    this.x -= rightPx / this.scale;
    this.z += downPx / this.scale;
  }

  /** The ground under the given pixel stays there. @param {number} factor */
  zoom(factor, screenX = this.width / 2, screenY = this.height / 2) {
    const before = this.ground(screenX, screenY);
    this.scale = Math.min(SCALE_MAX, Math.max(SCALE_MIN, this.scale * factor));
    const after = this.ground(screenX, screenY);
    this.x += before.x - after.x;
    this.z += before.z - after.z;
  }

  /** @param {Bounds} bounds */
  fit({ left, right, bottom, top }) {
    this.x = (left + right) / 2;
    this.z = (bottom + top) / 2;
    const fitting = Math.min(this.width / (right - left), this.height / (top - bottom));
    this.zoom((0.9 * fitting) / this.scale);
  }

  /** @param {{ x: number, z: number }} target @param {number} elapsedS */
  chase(target, elapsedS) {
    const share = 1 - Math.exp(-elapsedS / FOLLOW_S);
    this.x += (target.x - this.x) * share;
    this.z += (target.z - this.z) * share;
  }
}
