// Objects: a pickup is a small diamond, and any other is its box.

import { spaced } from "../format.js";
import { boxCorners } from "./painter.js";
import { known } from "./places.js";

/** @import { RoomObject } from "../../client/index.js" */
/** @import { RenderFrame } from "./frame.js" */

const PICKUP_MIN_PX = 2.5;
/** A type is named on the map unless there are more of it in view than this. */
const NAMED_MAX = 8;
const NAMES_FROM_SCALE = 12;
const BAR_PX = 28;

/** @param {RenderFrame} frame */
export function drawObjects(frame) {
  const { camera, room, scenario, scene } = frame;
  /** The pixels of those in view, by type. @type {Map<string, [number, number][]>} */
  const inView = new Map();
  for (const object of room.objects.values()) {
    const type = scenario.objects[object.type];
    const [x, y] = camera.screen(object.positionIn(scene));
    const widthPx = Math.max(type.size[0], type.size[2]) * camera.scale;
    if (!camera.sees(x, y, widthPx + BAR_PX)) continue;
    if (!type.pickup) drawBox(frame, object, x, y);
    if (!inView.has(object.type)) inView.set(object.type, []);
    inView.get(object.type)?.push([x, y]);
  }
  for (const [name, places] of inView) {
    if (scenario.objects[name].pickup) drawPickups(frame, name, places);
    if (places.length <= NAMED_MAX) drawNames(frame, name, places);
  }
}

/**
 * There may be thousands, and setting a colour costs more than filling a square.
 * @param {RenderFrame} frame @param {string} name @param {[number, number][]} places
 */
function drawPickups({ painter, camera, scenario }, name, places) {
  const { size, color } = scenario.objects[name];
  const side = Math.max(PICKUP_MIN_PX, Math.max(size[0], size[2]) * camera.scale);
  const { context } = painter.use(known(color), 0.9);
  context.save();
  context.rotate(Math.PI / 4);
  for (const [x, y] of places) {
    context.fillRect(
      (x + y) * Math.SQRT1_2 - side / 2,
      (y - x) * Math.SQRT1_2 - side / 2,
      side,
      side,
    );
  }
  context.restore();
}

/**
 * Plain walls and what flies to a player need none.
 * @param {RenderFrame} frame @param {string} name @param {[number, number][]} places
 */
function drawNames({ painter, camera, scenario, layers }, name, places) {
  const { size, color, solid, weapon, magnet } = scenario.objects[name];
  if ((solid && !weapon) || magnet || !layers.has("names") || camera.scale < NAMES_FROM_SCALE)
    return;
  const belowPx = 0.7 * Math.max(size[0], size[2]) * camera.scale + 8;
  painter.use(known(color), 0.9);
  for (const [x, y] of places) painter.label(spaced(name), x, y + belowPx, 10);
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
