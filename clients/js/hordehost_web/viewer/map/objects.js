// Objects: a pickup is a small square, and any other is its box.

import { boxCorners } from "./painter.js";
import { known } from "./places.js";

/** @import { RoomObject } from "../../client/index.js" */
/** @import { RenderFrame } from "./frame.js" */

const PICKUP_MIN_PX = 3;
const BAR_PX = 28;

/** @param {RenderFrame} frame */
export function drawObjects(frame) {
  const { painter, camera, room, scenario, scene } = frame;
  let painted = null;
  for (const object of room.objects.values()) {
    const type = scenario.objects[object.type];
    const [x, y] = camera.screen(object.positionIn(scene));
    const widthPx = Math.max(type.size[0], type.size[2]) * camera.scale;
    if (!camera.sees(x, y, widthPx + BAR_PX)) continue;
    if (type.pickup) {
      // There may be thousands, and setting a colour costs more than filling a square.
      if (painted !== type) painter.use(known(type.color), 0.9);
      const side = Math.max(PICKUP_MIN_PX, widthPx);
      painter.context.fillRect(x - side / 2, y - side / 2, side, side);
    } else drawBox(frame, object, x, y);
    painted = type;
  }
}

/** @param {RenderFrame} frame @param {RoomObject} object @param {number} x @param {number} y */
function drawBox({ painter, camera, scenario, layers }, object, x, y) {
  const type = scenario.objects[object.type];
  const corners = boxCorners(
    x,
    y,
    object.yaw,
    type.size[0] * camera.scale,
    type.size[2] * camera.scale,
  );
  painter.use(known(type.color), 0.9).line(...corners);
  painter.use(known(type.color), type.solid ? 0.55 : 0.15).context.fill();
  if (object.health < type.health && layers.has("health")) {
    painter.use(known(type.color)).bar(x, y - 2, BAR_PX, object.health / type.health);
  }
}
