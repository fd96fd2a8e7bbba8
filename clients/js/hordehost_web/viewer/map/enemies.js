// Enemies, their entrances and their telegraphs. This runs for thousands of them in each frame.

import { clamped, PALETTE } from "./painter.js";
import { drawStatuses } from "./statuses.js";

/** @import { Facts, SceneEnemy } from "../../client/index.js" */
/** @import { Look } from "./kinds.js" */
/** @import { RenderFrame } from "./frame.js" */

const RADIUS_MIN_PX = 2.5;
const DETAIL_FROM_PX = 4;
/** In a horde, only the large have health bars. */
const [HORDE_FROM, LARGE_FROM_M] = [300, 0.7];
/** @type {Record<string, string>} */
const MODIFIERS = {
  fast: PALETTE.warning,
  shielded: PALETTE.shield,
  explosive: PALETTE.danger,
  regenerating: PALETTE.good,
};

/** @param {RenderFrame} frame @param {Look} look */
export const radiusOf = (frame, look) => Math.max(RADIUS_MIN_PX, look.radiusM * frame.camera.scale);

/**
 * Bodies get a pass of their own, so that the browser can batch the copies.
 * @param {RenderFrame} frame
 */
export function drawEnemies(frame) {
  const { context } = frame.painter;
  frame.painter.use("#000", 0.35);
  forEachInView(frame, drawShadow);
  context.save();
  context.resetTransform();
  forEachInView(frame, drawBody);
  context.restore();
  forEachInView(frame, drawDetails);
}

/**
 * @typedef {(
 *   frame: RenderFrame, shown: SceneEnemy, look: Look, x: number, y: number, radius: number
 * ) => void} Pass
 */

/** @param {RenderFrame} frame @param {Pass} pass */
function forEachInView(frame, pass) {
  const { camera, scene, looks } = frame;
  for (const shown of scene.enemies) {
    const look = looks.get(shown.kind);
    if (!look) continue;
    const x = camera.screenX(shown.x);
    const y = camera.screenY(shown.z);
    const radius = radiusOf(frame, look);
    if (camera.sees(x, y, 3 * radius)) pass(frame, shown, look, x, y, radius);
  }
}

/** @type {Pass} */
function drawShadow({ painter }, shown, look, x, y, radius) {
  if (look.isAloft && radius > DETAIL_FROM_PX && shown.state !== "entering") {
    painter.disc(x + radius / 2, y + radius, 0.8 * radius);
  }
}

/** @type {Pass} */
function drawBody(frame, shown, look, x, y, radius) {
  const { painter, density } = frame;
  let size = 1;
  let alpha = shown.state === "dead" ? 0.3 : 1;
  if (shown.state === "entering") {
    const share = entered(frame, shown.enemy.spawn);
    const { entrance } = shown.enemy.spawn;
    if (entrance === "drop") size = 2.2 - 1.2 * share;
    else if (entrance !== "walk_in") size = 0.2 + 0.8 * share;
    alpha = 0.25 + 0.75 * share;
  }
  painter.context.globalAlpha = alpha;
  look.stamp(painter.context, x * density, y * density, radius * density, shown.facing, size);
}

/** @type {Pass} */
function drawDetails(frame, shown, look, x, y, radius) {
  if (radius < DETAIL_FROM_PX || shown.state === "dead") return;
  const { painter, layers, scenario } = frame;
  const { spawn, shield, slowed, burning, statuses } = shown.enemy;
  for (let index = 0; index < spawn.modifiers.length; index++) {
    const arc = 1 / spawn.modifiers.length;
    painter.use(MODIFIERS[spawn.modifiers[index]] ?? PALETTE.text, 0.9);
    painter.ring(x, y, 1.25 * radius + 2, index * arc + 0.04, (index + 1) * arc - 0.04);
  }
  if (shield > 0) painter.use(PALETTE.shield, 0.3).disc(x, y, 1.25 * radius + 2);
  if (slowed) painter.use("#60a5fa", 1, 2).ring(x, y, 0.55 * radius);
  if (burning) painter.use("#fff3b0").disc(x, y, 0.35 * radius);
  if (statuses.size) drawStatuses(frame, statuses, x, y, radius, false);
  const isNotable = frame.scene.enemies.length < HORDE_FROM || look.radiusM >= LARGE_FROM_M;
  const isHurt = shown.health < spawn.health;
  if (
    isHurt &&
    isNotable &&
    layers.has("health") &&
    scenario.posts[spawn.spawner]?.health_bars !== false
  ) {
    painter.context.globalAlpha = 1;
    painter.bar(x, y - 1.25 * radius - 7, Math.max(12, 2 * radius), shown.health / spawn.health);
  }
}

/**
 * How much of its entrance is over. A snapshot does not say when one began.
 * @param {RenderFrame} frame @param {Facts["spawned"] & { tick?: number }} spawn
 */
function entered({ scene, scenario }, spawn) {
  return clamped((scene.tick - (spawn.tick ?? 0)) / scenario.tick_rate / spawn.duration);
}

/** Over the enemies, since a horde would hide them. @param {RenderFrame} frame */
export function drawTelegraphs(frame) {
  for (const mark of frame.room.telegraphs.values()) drawTelegraph(frame, mark);
}

/** What warns of an arrival, on the ground under everyone. @param {RenderFrame} frame */
export function drawWarnings(frame) {
  const { painter, camera, scene, room, scenario } = frame;
  for (const { state, enemy } of scene.enemies) {
    if (state === "entering" && enemy.spawn.telegraph !== "none") {
      const radiusM = (0.4 + entered(frame, enemy.spawn)) * 0.7 * scenario.kinds[enemy.kind].size;
      painter.use(enemy.spawn.telegraph === "mound" ? "#8a6240" : "#000", 0.6);
      painter.disc(...camera.screen(enemy.spawn.position), radiusM * camera.scale);
    }
  }
  for (const drop of room.every("drop_changed")) {
    if (drop.phase !== "incoming") continue;
    const [x, y] = camera.screen(drop.position);
    painter.use(PALETTE.warning, 0.08).disc(x, y, drop.radius * camera.scale);
    painter.use(PALETTE.warning, 0.8).dashed(() => painter.ring(x, y, drop.radius * camera.scale));
    painter.label("drop incoming", x, y);
  }
}

/** It fills up as the blow nears. @param {RenderFrame} frame @param {Facts["telegraphed"]} mark */
function drawTelegraph({ painter, camera, scene, scenario }, mark) {
  const share = 1 - clamped((mark.lands_tick - scene.tick) / scenario.tick_rate / mark.duration);
  const [x, y] = camera.screen(mark.position);
  const radius = mark.radius * camera.scale;
  if (mark.line) {
    const [fromX, fromY] = camera.screen(mark.start);
    painter.use(PALETTE.danger, 0.14, 2 * radius).line([fromX, fromY], [x, y]);
    painter.use(PALETTE.danger, 0.28, 2 * radius);
    painter.line([fromX, fromY], [fromX + (x - fromX) * share, fromY + (y - fromY) * share]);
  } else if (camera.sees(x, y, radius)) {
    painter.use(PALETTE.danger, 0.1).disc(x, y, radius);
    painter.use(PALETTE.danger, 0.22).disc(x, y, radius * share);
    painter.use(PALETTE.danger, 0.8).ring(x, y, radius);
  }
}
