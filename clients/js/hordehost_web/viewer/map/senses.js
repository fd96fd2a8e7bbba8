// Lures, and what enemies with senses are doing: on the ground, under everyone.

import { PALETTE, TURN } from "./painter.js";

/** @import { SceneEnemy } from "../../client/index.js" */
/** @import { RenderFrame } from "./frame.js" */

const SIGNS = new Map([
  ["sleeping", "z"],
  ["searching", "?"],
]);
const SIGNS_FROM_PX_PER_M = 8;
const DRAWN_MAX = 200;

/** @param {RenderFrame} frame */
export function drawSenses(frame) {
  const { painter, camera, scene, room, scenario } = frame;
  for (const lure of room.lures.values()) {
    const [x, y] = camera.screen(lure.position);
    painter.use(PALETTE.warning, 0.9).disc(x, y, 4);
    painter.use(PALETTE.warning, 0.5).dashed(() => painter.ring(x, y, lure.radius * camera.scale));
  }
  if (camera.scale < SIGNS_FROM_PX_PER_M) return;
  let left = DRAWN_MAX;
  for (const shown of scene.enemies) {
    const sign = SIGNS.get(shown.state);
    if (!sign && !keepsWatch(shown, scenario.kinds[shown.kind])) continue;
    const [x, y] = [camera.screenX(shown.x), camera.screenY(shown.z)];
    if (!camera.sees(x, y, 2 * camera.scale)) continue;
    const above = (scenario.kinds[shown.kind].size / 2) * camera.scale + 8;
    if (sign) painter.use(PALETTE.text, 0.8).label(sign, x, y - above, 10);
    else drawView(frame, shown, x, y);
    if (--left === 0) return;
  }
}

/**
 * One with senses that knows of a player or a place is chasing or searching, and not idle.
 * @param {SceneEnemy} shown @param {{senses?: object}} kind
 */
function keepsWatch({ state }, { senses }) {
  return state === "patrolling" || (state === "idle" && Boolean(senses));
}

/**
 * Its cone of sight, as if there were no walls.
 * @param {RenderFrame} frame @param {SceneEnemy} shown @param {number} x @param {number} y
 */
function drawView({ painter, camera, scenario }, { kind, facing }, x, y) {
  const { sight, cone } = scenario.kinds[kind].senses;
  const { context } = painter.use(PALETTE.warning, 0.07);
  const [from, to] = [facing - cone / 2, facing + cone / 2].map((yaw) => (yaw / 360 - 0.25) * TURN);
  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, sight * camera.scale, from, to);
  context.fill();
}
