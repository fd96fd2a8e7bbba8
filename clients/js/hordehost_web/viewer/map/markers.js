// A property of the room that has a `position` is a thing on the ground, such as a pickup.

import { PALETTE } from "./painter.js";
import { known } from "./places.js";

/** @import { RenderFrame } from "./frame.js" */

const RADIUS_M = 0.4;

/** A game's rules may put any JSON in a property. @param {any} value */
export const isMarker = (value) =>
  Array.isArray(value?.position) &&
  value.position.length === 3 &&
  value.position.every(Number.isFinite);

/** @param {RenderFrame} frame */
export function drawMarkers({ painter, camera, room, layers }) {
  for (const value of room.props.values()) {
    if (!isMarker(value)) continue;
    const { position, label, color, radius: radiusM } = /** @type {any} */ (value);
    const [x, y] = camera.screen(position);
    const radius = Math.max(3, (Number.isFinite(radiusM) ? radiusM : RADIUS_M) * camera.scale);
    if (!camera.sees(x, y, radius + 60)) continue;
    const colour = typeof color === "string" ? known(color) : PALETTE.good;
    painter.use(colour, 0.2).disc(x, y, radius);
    painter.use(colour, 0.9).ring(x, y, radius);
    if (typeof label === "string" && layers.has("names"))
      painter.label(label, x, y - radius - 9, 10);
  }
}
