// A body's statuses: a column of dots beside it, with a colour for each of the scenario's.

/** @import { RenderFrame } from "./frame.js" */

const DOT_PX = 2.5;
const HUE_STEP = 137;

/**
 * @param {RenderFrame} frame @param {ReadonlyMap<string, { stacks: number }>} statuses
 * @param {number} x @param {number} y @param {number} radius @param {boolean} isNamed
 */
export function drawStatuses({ painter, scenario }, statuses, x, y, radius, isNamed) {
  const left = x + 1.25 * radius + 2 * DOT_PX;
  let top = y - radius / 2;
  for (const [name, { stacks }] of statuses) {
    const hue = 50 + HUE_STEP * Object.keys(scenario.statuses).indexOf(name);
    painter.use(`hsl(${hue} 90% 70%)`).disc(left, top, DOT_PX);
    const text = stacks > 1 ? `${name} ×${stacks}` : name;
    if (isNamed) painter.label(text, left + 6 + 2.6 * Math.min(text.length, 24), top, 9);
    top += isNamed ? 10 : 2.5 * DOT_PX;
  }
}
