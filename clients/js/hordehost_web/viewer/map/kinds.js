// How each kind of enemy looks. Its shape says how it fights, and its colour sets it apart.

import { PALETTE, TURN } from "./painter.js";

/** @import { Scenario } from "../../client/index.js" */

/** Outlines in a circle of radius 1, facing up. */
const SHAPES = {
  walker: "M0-1.15L.72-.62A.95.95 0 1 1-.72-.62Z",
  runner: "M0-1.2L.95.9 0 .45-.95.9Z",
  heavy: "M0-1.1L.95-.55V.55L0 1.05-.95.55V-.55Z",
  flyer: "M0-1.1L.35-.25 1.2.45.3.5 0 1-.3.5-1.2.45-.35-.25Z",
  shooter: "M-.22-1.2H.22V-.75L1 0 0 1-1 0-.22-.75Z",
  support: "M-.38-1H.38V-.38H1V.38H.38V1H-.38V.38H-1V-.38H-.38Z",
};
const COLOURS = [
  "#ff7a59",
  "#ffd166",
  "#ef476f",
  "#c77dff",
  "#f4a261",
  "#ff9ecb",
  "#d9e35b",
  "#e040fb",
  "#d4a373",
  "#ff4d4d",
  "#ffe5d0",
];
const FACINGS = 32;
const SHEET_COLUMNS = 8;
const RADIUS_MAX_PX = 64;
const [RIM_PX, RIM_FROM_PX] = [1.5, 6];

/** @param {Scenario["kinds"][string]} kind */
function shapeOf(kind) {
  if (kind.movement.type !== "walk") return SHAPES.flyer;
  if (kind.support) return SHAPES.support;
  if (kind.size >= 1.4) return SHAPES.heavy;
  if (kind.shot || kind.shell || kind.attack.type === "ranged") return SHAPES.shooter;
  return kind.charge || kind.speed >= 4 ? SHAPES.runner : SHAPES.walker;
}

export class Look {
  /** The shape at every facing, so that drawing an enemy is one copy. @type {ImageBitmap | null} */
  #offscreen = null;
  #radiusPx = 0;
  #cellPx = 0;

  /** @param {Scenario["kinds"][string]} kind @param {string} colour */
  constructor(kind, colour) {
    this.shape = shapeOf(kind);
    this.colour = colour;
    this.radiusM = kind.size / 2;
    this.isAloft = kind.movement.type !== "walk";
  }

  /**
   * All in device pixels. At its usual size it goes on whole ones, which needs no filtering.
   * @param {CanvasRenderingContext2D} context @param {number} x @param {number} y
   * @param {number} radius @param {number} facing Degrees. @param {number} size Times the usual.
   */
  stamp(context, x, y, radius, facing, size) {
    const painted = Math.min(radius, RADIUS_MAX_PX);
    const offscreen =
      painted === this.#radiusPx && this.#offscreen ? this.#offscreen : this.#paint(painted);
    const cell = this.#cellPx;
    const step = Math.round((facing / 360) * FACINGS) & (FACINGS - 1);
    const side = cell * size * (radius / painted);
    context.drawImage(
      offscreen,
      (step % SHEET_COLUMNS) * cell,
      Math.floor(step / SHEET_COLUMNS) * cell,
      cell,
      cell,
      Math.round(x - side / 2),
      Math.round(y - side / 2),
      side,
      side,
    );
  }

  /** @param {number} radius */
  #paint(radius) {
    const cell = 2 * Math.ceil(1.35 * radius);
    const canvas = new OffscreenCanvas(cell * SHEET_COLUMNS, (cell * FACINGS) / SHEET_COLUMNS);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const outline = new Path2D(this.shape);
    context.lineJoin = "round";
    for (let facing = 0; facing < FACINGS; facing++) {
      const [column, row] = [facing % SHEET_COLUMNS, Math.floor(facing / SHEET_COLUMNS)];
      context.setTransform(radius, 0, 0, radius, (column + 0.5) * cell, (row + 0.5) * cell);
      context.rotate((facing / FACINGS) * TURN);
      this.#drawShape(context, outline, radius);
    }
    this.#offscreen?.close();
    this.#radiusPx = radius;
    this.#cellPx = cell;
    this.#offscreen = canvas.transferToImageBitmap();
    return this.#offscreen;
  }

  /**
   * A bright rim round a dark body, so that a screen full of them does not outshine all else.
   * @param {OffscreenCanvasRenderingContext2D} context @param {Path2D} outline @param {number} radius
   */
  #drawShape(context, outline, radius) {
    context.fillStyle = context.strokeStyle = PALETTE.void;
    context.lineWidth = 0.24;
    context.stroke(outline);
    context.fill(outline);
    context.scale(0.88, 0.88);
    context.fillStyle = context.strokeStyle = this.colour;
    context.globalAlpha = radius < RIM_FROM_PX ? 1 : 0.45;
    context.fill(outline);
    context.globalAlpha = 1;
    context.lineWidth = RIM_PX / radius;
    context.stroke(outline);
  }
}

/**
 * The vocabulary has the kinds that a scenario plays first, so those get different colours.
 * @param {Scenario} scenario
 */
export function looksOf(scenario) {
  const rank = (/** @type {string} */ name) => {
    // One such as `boss` is also an earlier word, whether it plays or not.
    const place = scenario.names.indexOf(name, scenario.names.indexOf(scenario.spawners[0]));
    return place < 0 ? scenario.names.length : place;
  };
  const names = Object.keys(scenario.kinds).sort((a, b) => rank(a) - rank(b));
  return new Map(
    names.map((name, index) => [
      name,
      new Look(scenario.kinds[name], COLOURS[index % COLOURS.length]),
    ]),
  );
}
