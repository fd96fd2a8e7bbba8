import { INK, seatColour } from "./pen.js";

/** @import { Frame } from "./map.js" */

const TRAIL_S = 0.05;
const RADIUS_MIN_PX = 2.5;

/** @param {Frame} frame */
export function drawProjectiles({ pen, camera, scene }) {
  for (const { x, z, velocity, radius: radiusM, seat } of scene.projectiles) {
    const head = camera.screen([x, 0, z]);
    const tail = camera.screen([x - velocity[0] * TRAIL_S, 0, z - velocity[2] * TRAIL_S]);
    const radius = Math.max(RADIUS_MIN_PX, radiusM * camera.scale);
    const colour = seat === null ? INK.danger : seatColour(seat);
    pen.use(colour, 0.3, 1.5 * radius).line(tail, head);
    pen.use(colour).disc(...head, radius);
  }
}
