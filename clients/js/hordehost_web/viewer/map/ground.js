// The navmesh. It is painted on an offscreen canvas, larger than the view, which frames only copy.

import { PALETTE } from "./painter.js";

/** @import { Mesh } from "../../client/index.js" */
/** @import { Bounds, Camera } from "./camera.js" */

const SHADES = ["#18212d", "#1c2735", "#212e3e", "#263547", "#2c3d51", "#32465c"];
const SHADE_MIN_M = 1;
const MARGIN_PX = 192;
const GRID_MIN_PX = 36;

export class Ground {
  /** @type {Bounds} */
  bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  /** One for each band of height, lowest first. */
  #floors = SHADES.map(() => new Path2D());
  #walls = new Path2D();
  #seams = new Path2D();
  /** Those of a generated map. @type {{ colour: string, shape: Path2D }[]} */
  #obstacles;
  #offscreen = document.createElement("canvas");
  #painted = { x: 0, z: 0, look: "" };

  /** @param {Mesh} mesh @param {{ look: string, corners: number[][] }[]} obstacles */
  constructor(mesh, obstacles) {
    this.links = mesh.links;
    this.#obstacles = obstacles.map(({ look, corners }) => ({
      colour: colourOf(look),
      shape: new Path2D(`M${corners.join("L")}Z`),
    }));
    const { vertices, polygons } = mesh;
    const heights = polygons.map(
      (corners) => corners.reduce((sum, at) => sum + vertices[3 * at + 1], 0) / corners.length,
    );
    const lowest = heights.reduce((a, b) => Math.min(a, b));
    const range = heights.reduce((a, b) => Math.max(a, b)) - lowest;
    const bandM = Math.max(SHADE_MIN_M, range / (SHADES.length - 1));
    polygons.forEach((corners, index) => {
      const floor = this.#floors[Math.round((heights[index] - lowest) / bandM)];
      corners.forEach((at, corner) => {
        floor[corner ? "lineTo" : "moveTo"](vertices[3 * at], vertices[3 * at + 2]);
        this.#include(vertices[3 * at], vertices[3 * at + 2]);
      });
    });
    this.#traceEdges(mesh);
  }

  /** @param {number} x @param {number} z */
  #include(x, z) {
    const { bounds } = this;
    bounds.left = Math.min(bounds.left, x);
    bounds.right = Math.max(bounds.right, x);
    bounds.bottom = Math.min(bounds.bottom, z);
    bounds.top = Math.max(bounds.top, z);
  }

  /** An edge is a wall unless another polygon has it the other way round. @param {Mesh} mesh */
  #traceEdges({ vertices, polygons }) {
    const edges = polygons.flatMap((corners) =>
      corners.map((from, index) => [from, corners[(index + 1) % corners.length]]),
    );
    const known = new Set(edges.map(([from, to]) => from * vertices.length + to));
    for (const [from, to] of edges) {
      const isSeam = known.has(to * vertices.length + from);
      if (isSeam && from > to) continue;
      const path = isSeam ? this.#seams : this.#walls;
      path.moveTo(vertices[3 * from], vertices[3 * from + 2]);
      path.lineTo(vertices[3 * to], vertices[3 * to + 2]);
    }
  }

  /**
   * Covers the whole canvas. `density` is device pixels to a CSS pixel.
   * @param {CanvasRenderingContext2D} context @param {Camera} camera
   * @param {number} density @param {boolean} withSeams
   */
  draw(context, camera, density, withSeams) {
    const look = [camera.scale, camera.width, camera.height, density, withSeams].join();
    const strayM = Math.max(
      Math.abs(camera.x - this.#painted.x),
      Math.abs(camera.z - this.#painted.z),
    );
    if (look !== this.#painted.look || strayM * camera.scale > MARGIN_PX - 2) {
      this.#paint(camera, density, withSeams);
      this.#painted = { x: camera.x, z: camera.z, look };
    }
    // On whole pixels it is a plain copy, with no filtering.
    const left = camera.screenX(this.#painted.x) * density - this.#offscreen.width / 2;
    const top = camera.screenY(this.#painted.z) * density - this.#offscreen.height / 2;
    context.resetTransform();
    context.drawImage(this.#offscreen, Math.round(left), Math.round(top));
  }

  /** @param {Camera} camera @param {number} density @param {boolean} withSeams */
  #paint(camera, density, withSeams) {
    const offscreen = this.#offscreen;
    offscreen.width = (camera.width + 2 * MARGIN_PX) * density;
    offscreen.height = (camera.height + 2 * MARGIN_PX) * density;
    const context = /** @type {CanvasRenderingContext2D} */ (
      offscreen.getContext("2d", { alpha: false })
    );
    context.fillStyle = PALETTE.void;
    context.fillRect(0, 0, offscreen.width, offscreen.height);
    context.translate(offscreen.width / 2, offscreen.height / 2);
    context.scale(camera.scale * density, -camera.scale * density);
    context.translate(-camera.x, -camera.z);
    for (const { colour, shape } of this.#obstacles) {
      context.fillStyle = colour;
      context.fill(shape);
    }
    this.#floors.forEach((floor, band) => {
      context.fillStyle = SHADES[band];
      context.fill(floor);
    });
    /** @param {Path2D} path @param {string} colour @param {number} widthPx */
    const stroke = (path, colour, widthPx) => {
      context.strokeStyle = colour;
      context.lineWidth = widthPx / camera.scale;
      context.stroke(path);
    };
    context.lineCap = "round";
    stroke(grid(camera), "#8595aa10", 1);
    if (withSeams) stroke(this.#seams, "#4cc9f038", 1);
    stroke(this.#walls, "#566982", 1.5);
  }
}

/** The same on every map, and dull enough for bodies to stand out. @param {string} look */
function colourOf(look) {
  const hue = [...look].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 360, 0);
  return `hsl(${hue} 22% 30%)`;
}

/** The side of a square of the grid, in metres. @param {Camera} camera */
export function gridStepM(camera) {
  const leastM = GRID_MIN_PX / camera.scale;
  const decade = 10 ** Math.floor(Math.log10(leastM));
  return decade * ([1, 2, 5].find((step) => step * decade >= leastM) ?? 10);
}

/** @param {Camera} camera */
function grid(camera) {
  const stepM = gridStepM(camera);
  const low = camera.ground(-MARGIN_PX, camera.height + MARGIN_PX);
  const high = camera.ground(camera.width + MARGIN_PX, -MARGIN_PX);
  const path = new Path2D();
  for (let x = Math.ceil(low.x / stepM) * stepM; x < high.x; x += stepM) {
    path.moveTo(x, low.z);
    path.lineTo(x, high.z);
  }
  for (let z = Math.ceil(low.z / stepM) * stepM; z < high.z; z += stepM) {
    path.moveTo(low.x, z);
    path.lineTo(high.x, z);
  }
  return path;
}
