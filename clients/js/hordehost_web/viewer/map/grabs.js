// Grabs: a line from each enemy to the player whom it holds.

import { PALETTE } from "./painter.js";

/** @import { RenderFrame } from "./frame.js" */

/** @param {RenderFrame} frame */
export function drawGrabs({ painter, camera, scene }) {
  for (const { player, x, z } of scene.players) {
    const grabber = player.grab && scene.enemies.find(({ id }) => id === player.grab?.id);
    if (!grabber) continue;
    const victim = camera.screen([x, 0, z]);
    painter.use(PALETTE.danger, 0.9, 3).line(camera.screen([grabber.x, 0, grabber.z]), victim);
    painter.ring(...victim, 0.8 * camera.scale);
  }
}
