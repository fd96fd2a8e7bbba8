// How enemies stop a solid player. As in floor.js, each sum is in the host's order.

/** @typedef {{ poly: number, x: number, y: number, z: number }} Spot */
/** @typedef {Record<"x" | "y" | "z" | "radius" | "height", number>} Blocker In metres. */
/** @typedef {(body: Spot, dx: number, dz: number) => void} Slide Moves a body along walls. */

export const PLAYER_RADIUS = 0.4;
const OVERHEAD = 1.5;
const UNDERFOOT = 1.8;
const TOUCHES_MAX = 3;

/** @type {(x: number, z: number) => number} */
const length = (x, z) => Math.sqrt(x * x + z * z);
/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
/** @type {(a: number[], b: number[]) => number} */
const cross = (a, b) => a[0] * b[1] - a[1] * b[0];

/**
 * Move a body by a step, along the enemies and the walls in its way.
 * @param {Slide} slide
 * @param {Spot} body
 * @param {Blocker[]} blockers
 * @param {number[]} step
 */
export function slideAmong(slide, body, blockers, step) {
  const feet = { poly: body.poly, x: body.x, y: body.y, z: body.z };
  let [done, left] = [[0, 0], step];
  for (let touches = 0; touches < TOUCHES_MAX; touches++) {
    const { share, normal } = firstTouch(slide, body, blockers, feet, done, left);
    done = [done[0] + share * left[0], done[1] + share * left[1]];
    const along = (1 - share) * cross(normal, left);
    left = [-along * normal[1], along * normal[0]];
    if (dot(left, step) <= 0) break;
  }
  for (let tries = 0; tries < 2; tries++) {
    slide(body, done[0], done[1]);
    // A wall may have turned the step back into an enemy.
    const made = [body.x - feet.x, body.z - feet.z];
    const { share } = firstTouch(slide, body, blockers, feet, [0, 0], made);
    if (share === 1) return;
    Object.assign(body, feet);
    done = [share * made[0], share * made[1]];
  }
}

/**
 * The share of `left` that is free after `done`, and the direction of the enemy that ends it.
 * @param {Slide} slide
 * @param {Spot} body
 * @param {Blocker[]} blockers
 * @param {Spot} feet
 * @param {number[]} done
 * @param {number[]} left
 */
function firstTouch(slide, body, blockers, feet, done, left) {
  let first = { share: 1, side: 0, normal: [0, 0] };
  for (const { x, y, z, radius, height } of blockers) {
    const [apart, rise] = [length(x - feet.x, z - feet.z), y - feet.y];
    if (apart < 0.01 || rise <= -Math.min(height, UNDERFOOT) || rise >= OVERHEAD) continue;
    const normal = [(x - feet.x) / apart, (z - feet.z) / apart];
    const free = Math.max(Math.max(apart - radius - PLAYER_RADIUS, 0) - dot(done, normal), 0);
    const toward = dot(left, normal);
    if (toward <= free + 1e-6) continue;
    const [share, side] = [(free + 1e-9) / toward, cross(left, normal)];
    if (share > first.share || (share === first.share && side >= first.side)) continue;
    const probe = { ...body };
    slide(probe, x - body.x, z - body.z);
    if (length(probe.x - x, probe.z - z) < 0.01) first = { share, side, normal };
  }
  return first;
}
