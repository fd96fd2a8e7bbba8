import { PALETTE, seatColour } from "./painter.js";

/** @import { RenderFrame } from "./frame.js" */

const TRAIL_S = 0.05;
const RADIUS_MIN_PX = 2.5;

/** @param {RenderFrame} frame */
export function drawProjectiles({ painter, camera, scene }) {
  for (const { x, z, velocity, radius: radiusM, seat, enemy } of scene.projectiles) {
    const head = camera.screen([x, 0, z]);
    const tail = camera.screen([x - velocity[0] * TRAIL_S, 0, z - velocity[2] * TRAIL_S]);
    const radius = Math.max(RADIUS_MIN_PX, radiusM * camera.scale);
    const unseated = enemy === null ? PALETTE.text : PALETTE.danger;
    const colour = seat === null ? unseated : seatColour(seat);
    painter.use(colour, 0.3, 1.5 * radius).line(tail, head);
    painter.use(colour).disc(...head, radius);
  }
}
