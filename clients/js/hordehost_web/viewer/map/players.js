import { healthShare, reviveShare } from "../players.js";
import { clamped, PALETTE, seatColour, toward } from "./painter.js";
import { drawStatuses } from "./statuses.js";

/** @import { RenderFrame } from "./frame.js" */

const RADIUS_M = 0.45;
const RADIUS_MIN_PX = 4.5;

/** @param {RenderFrame} frame */
export function drawPlayers(frame) {
  const { painter, camera, scene, room, layers } = frame;
  const radius = Math.max(RADIUS_MIN_PX, RADIUS_M * camera.scale);
  for (const player of scene.players) {
    const [x, y] = [camera.screenX(player.x), camera.screenY(player.z)];
    const colour = seatColour(player.seat);
    const isOwn = player.seat === frame.seat;
    painter.use(PALETTE.void, 0.7).disc(x, y, 1.35 * radius);
    if (isOwn) painter.use(colour, 0.2).disc(x, y, 1.9 * radius);
    if (player.state === "alive") {
      painter.use(colour, 1, 0.45 * radius).line([x, y], toward(x, y, player.facing, 1.6 * radius));
      painter.disc(x, y, radius);
      painter.use(PALETTE.void, 0.75).disc(x, y, 0.5 * radius);
    } else if (player.state === "dead") {
      const arm = 0.7 * radius;
      painter.use(colour, 0.6, 2.5).line([x - arm, y - arm], [x + arm, y + arm]);
      painter.line([x - arm, y + arm], [x + arm, y - arm]);
    } else if (player.state === "downed") {
      drawDowned(frame, player.seat, x, y, radius);
    } else painter.use(colour, 0.7, 2).dashed(() => painter.ring(x, y, radius));
    const statuses = room.players.get(player.seat)?.statuses;
    if (statuses) drawStatuses(frame, statuses, x, y, radius, layers.has("names"));
    const share = healthShare(room, player);
    if (layers.has("health") && player.state === "alive" && share < 1) {
      painter.use(colour).bar(x, y - radius - 9, Math.max(16, 2.2 * radius), share);
    }
    if (layers.has("names") && (isOwn || camera.scale > 7)) {
      painter.use(colour, isOwn ? 1 : 0.8).label(player.name, x, y + radius + 12);
    }
  }
}

/**
 * The outer ring is how near a teammate must come. It fills as they revive.
 * @param {RenderFrame} frame @param {number} seat @param {number} x @param {number} y
 * @param {number} radius
 */
function drawDowned({ painter, camera, room, scene, scenario }, seat, x, y, radius) {
  const reach = scenario.players.downed.revive_range * camera.scale;
  painter.use(seatColour(seat), 0.5).disc(x, y, radius);
  painter.use(PALETTE.danger, 0.8).dashed(() => painter.ring(x, y, reach));
  const share = reviveShare(room, seat, scene.tick);
  if (share !== null) painter.use(PALETTE.good, 1, 3).ring(x, y, reach, 0, clamped(share));
}
