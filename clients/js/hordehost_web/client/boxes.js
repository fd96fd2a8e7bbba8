// The boxes of solid objects, and how they stop a walk. As in floor.js, each sum is in the host's
// order, so the results are the host's bit for bit.

import { ANGLE_STEPS } from "./shapes.js";

/** @import { RoomObject } from "./objects.js" */

/** How far from a box's sides the middle of a body stays, in metres. */
const STANDOFF = 0.4;
const GRAZE = 0.03;
const [UNDERFOOT, HEADROOM] = [0.05, 1.8];
const SKIN = 2e-4;

export class Box {
  x = 0;
  y = 0;
  z = 0;
  sin = 0;
  cos = 1;

  /**
   * @param {Pick<RoomObject, "position" | "yaw" | "move">} object
   * @param {number[]} size
   */
  constructor({ position, yaw, move }, size) {
    this.end = position;
    this.move = move;
    this.halfX = size[0] / 2 + STANDOFF;
    this.halfZ = size[2] / 2 + STANDOFF;
    this.height = size[1];
    [this.sin, this.cos] = sinCos(Math.round((yaw * ANGLE_STEPS) / 360) % ANGLE_STEPS);
    [this.x, this.y, this.z] = position;
  }

  /** Put it where it is on a tick, if it glides. @param {number} tick */
  setTick(tick) {
    const { move, end } = this;
    if (!move) return;
    const ticks = Math.max(move.arrives_tick - move.from_tick, 1);
    const share = Math.max(tick - move.from_tick, 0) / ticks;
    [this.x, this.y, this.z] =
      tick < move.arrives_tick ? move.start.map((at, axis) => at + share * (end[axis] - at)) : end;
  }

  /** @param {number} y The floor's. */
  isLevelWith(y) {
    return this.y < y + HEADROOM && this.y + this.height > y + UNDERFOOT;
  }

  /**
   * The move that puts a body out by the nearest side, or null if it is not inside.
   * @param {{ x: number, y: number, z: number }} body
   * @returns {[number, number] | null}
   */
  wayOut({ x, y, z }) {
    const [aside, ahead] = this.#axes(x - this.x, z - this.z);
    const [deepX, deepZ] = [this.halfX - Math.abs(aside), this.halfZ - Math.abs(ahead)];
    if (Math.min(deepX, deepZ) < GRAZE || !this.isLevelWith(y)) return null;
    if (deepX < deepZ) {
      const out = aside < 0 ? -deepX : deepX;
      return [out * this.cos, -out * this.sin];
    }
    const out = ahead < 0 ? -deepZ : deepZ;
    return [out * this.sin, out * this.cos];
  }

  /**
   * The share of a walk at which it meets a side, and that side's direction.
   * @param {number} x
   * @param {number} z
   * @param {number} dx
   * @param {number} dz
   */
  enter(x, z, dx, dz) {
    const halves = [this.halfX, this.halfZ];
    const [start, by] = [this.#axes(x - this.x, z - this.z), this.#axes(dx, dz)];
    let share = 0;
    for (const axis of [0, 1]) {
      const gap = Math.abs(start[axis]) - halves[axis];
      const closing = start[axis] < 0 ? by[axis] : -by[axis];
      if (gap > 0 && closing <= gap) return null;
      if (gap > 0) share = Math.max(share, gap / closing);
    }
    const at = start.map((from, axis) => from + share * by[axis]);
    const deep = at.map((to, axis) => halves[axis] - Math.abs(to));
    const closing = at.map((to, axis) => {
      if (deep[axis] >= GRAZE) return Number.POSITIVE_INFINITY;
      return to < 0 ? by[axis] : -by[axis];
    });
    const least = Math.min(...closing);
    if (Math.min(...deep) < -SKIN || least <= 1e-9 || !Number.isFinite(least)) return null;
    return closing[0] < closing[1]
      ? { share, dx: this.sin, dz: this.cos, width: 1 }
      : { share, dx: this.cos, dz: -this.sin, width: 1 };
  }

  /** @param {number} dx @param {number} dz */
  #axes(dx, dz) {
    return [dx * this.cos - dz * this.sin, dx * this.sin + dz * this.cos];
  }
}

/**
 * The boxes of those objects that are solid, oldest first.
 * @param {Iterable<Pick<RoomObject, "id" | "type" | "position" | "yaw" | "move">>} objects
 * @param {Record<string, { size: number[], solid?: boolean }>} types
 */
export function boxesOf(objects, types) {
  if (!Object.values(types).some(({ solid }) => solid)) return [];
  return [...objects]
    .filter(({ type }) => types[type].solid)
    .sort((a, b) => a.id - b.id)
    .map((object) => new Box(object, types[object.type].size));
}

/** By their series, since platforms differ in the last digit of their own. @param {number} yaw */
function sinCos(yaw) {
  const angle = ((2 * yaw < ANGLE_STEPS ? yaw : yaw - ANGLE_STEPS) * (2 * Math.PI)) / ANGLE_STEPS;
  let [sin, cos, term] = [0, 0, 1];
  for (let power = 1; power < 30; power += 2) {
    [cos, term] = [cos + term, (term * angle) / power];
    [sin, term] = [sin + term, (-term * angle) / (power + 1)];
  }
  return [sin, cos];
}
