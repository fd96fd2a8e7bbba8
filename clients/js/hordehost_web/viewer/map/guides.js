// What a game's interface puts on the ground: objectives, prompts, and the preview of an action.

import { boxCorners, PALETTE, toward } from "./painter.js";
import { known } from "./places.js";

/** @import { Position } from "../../client/index.js" */
/** @import { Element, Elements } from "../elements.js" */
/** @import { RenderFrame } from "./frame.js" */

/**
 * @typedef {object} Guides
 * @property {Elements} elements
 * @property {Element[]} prompts Those that the player is at.
 * @property {Element | null} aiming
 * @property {(element: Element) => { position: Position, yaw: number }} aimOf
 */

const OBJECTIVE_COLOUR = "#ffe066";
const OBJECTIVE_RADIUS_M = 1.2;
/** The arrow keeps this far from the sides, and from the top and bottom, where panels are. */
const [ARROW_SIDE_PX, ARROW_END_PX] = [48, 140];
const LABELS_WITHIN_M = 10;
const AIM_RADIUS_M = 0.4;

/** Under the bodies. @param {RenderFrame} frame @param {Guides} guides */
export function drawPrompts({ painter, camera, scene }, { elements, prompts }) {
  for (const prompt of elements.ofType("prompt")) {
    const place = elements.place(prompt, scene);
    if (!place) continue;
    const [x, y] = camera.screen(place);
    if (!camera.sees(x, y, 60)) continue;
    const isNear = prompts.includes(prompt);
    const colour = isNear ? PALETTE.text : PALETTE.shield;
    if (isNear) painter.use(colour, 0.06).disc(x, y, (prompt.within ?? 0) * camera.scale);
    painter.use(PALETTE.void, 0.85).disc(x, y, 9);
    painter.use(colour, isNear ? 1 : 0.7).ring(x, y, 9);
    painter.label(String(prompt.key), x, y + 0.5, 10);
    if (Math.hypot(place[0] - camera.x, place[2] - camera.z) < LABELS_WITHIN_M) {
      painter.label(prompt.label, x, y - 19);
    }
  }
}

/** Over the bodies. @param {RenderFrame} frame @param {Guides} guides */
export function drawGuides(frame, guides) {
  for (const objective of guides.elements.ofType("objective")) {
    const place = guides.elements.place(objective, frame.scene);
    if (place) drawObjective(frame, place, objective.radius ?? OBJECTIVE_RADIUS_M);
  }
  if (guides.aiming) drawPreview(frame, guides, guides.aiming);
}

/** @param {RenderFrame} frame @param {Position} place @param {number} radiusM */
function drawObjective(frame, place, radiusM) {
  const { painter, camera, seconds } = frame;
  const [x, y] = camera.screen(place);
  const [radius, pulse] = [radiusM * camera.scale, (seconds / 1.5) % 1];
  painter.use(OBJECTIVE_COLOUR, 0.07).disc(x, y, radius);
  painter.use(OBJECTIVE_COLOUR, 0.9, 2).ring(x, y, radius);
  painter.use(OBJECTIVE_COLOUR, 0.6 * (1 - pulse), 2).ring(x, y, radius + 16 * pulse);
  if (!camera.sees(x, y, 0)) drawArrow(frame, x, y);
}

/** At the edge of the view, toward a pixel beyond it. @param {RenderFrame} frame @param {number} x @param {number} y */
function drawArrow({ painter, camera }, x, y) {
  const [middleX, middleY] = [camera.width / 2, camera.height / 2];
  const [right, up] = [x - middleX, middleY - y];
  const share = Math.min(
    Math.max(middleX - ARROW_SIDE_PX, middleX / 2) / Math.abs(right),
    Math.max(middleY - ARROW_END_PX, middleY / 2) / Math.abs(up),
  );
  const [atX, atY] = [middleX + right * share, middleY - up * share];
  const yaw = (Math.atan2(right, up) * 180) / Math.PI;
  const [tip, left, other] = [0, -135, 135].map((turn) => toward(atX, atY, yaw + turn, 15));
  painter.use(PALETTE.void, 1, 4).line(tip, left, toward(atX, atY, yaw, -4), other, tip);
  painter.use(OBJECTIVE_COLOUR).context.fill();
  const metres = Math.round(Math.hypot(right, up) / camera.scale);
  painter.label(`${metres} m`, ...toward(atX, atY, yaw, -32), 13);
}

/** @param {RenderFrame} frame @param {Guides} guides @param {Element} action */
function drawPreview({ painter, camera, scene, scenario, seat }, guides, action) {
  const me = scene.players.find((player) => player.seat === seat);
  if (!me) return;
  const { position, yaw } = guides.aimOf(action);
  const [from, to] = [camera.screen([me.x, me.y, me.z]), camera.screen(position)];
  const type = typeof action.preview === "string" && scenario.objects[action.preview];
  const usual = type ? known(type.color) : PALETTE.warning;
  const colour = guides.elements.affords(action) ? usual : PALETTE.danger;
  painter.use(PALETTE.text, 0.4).dashed(() => painter.line(from, to));
  if (action.reach) painter.use(PALETTE.text, 0.15).ring(...from, action.reach * camera.scale);
  painter.use(colour, 0.9, 2);
  if (type) {
    painter.line(
      ...boxCorners(...to, yaw, type.size[0] * camera.scale, type.size[2] * camera.scale),
    );
  } else painter.ring(...to, (Number(action.preview) || AIM_RADIUS_M) * camera.scale);
  painter.use(colour, 0.25).context.fill();
}
