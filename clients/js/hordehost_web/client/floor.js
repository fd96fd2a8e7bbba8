// The host's rule for moving a player. Each sum is in the host's order, so the results are the
// host's bit for bit: do not rearrange them, nor use `Math.hypot`.

import { slideAmong } from "./blockers.js";

/** @import { Blocker, Slide, Spot } from "./blockers.js" */
/** @import { Box } from "./boxes.js" */
/** @import { Mesh } from "./mesh.js" */

/**
 * @typedef {object} PredictedBody
 * @property {number} poly
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} push_x
 * @property {number} push_z
 * @property {number} speed
 */
/** @typedef {(from: Spot, stepM: number) => Blocker[]} Near Those that such a step can touch. */
/**
 * What gives each door edges of its own.
 * @typedef {{ vertices: number[], pieces: [number, number[][]][], doors: Record<string, number[]> }} Cuts
 */

/** How far past a wall a point may lie and still count as on it, in metres. */
const SKIN = 2e-4;
const IN_LINE = 0.01;
const TINY = 1e-9;
const SLIDES_MAX = 4;
const PUSH_S = 0.2;
const PUSH_MIN_MPS = 0.05;

class Edge {
  /** @type {Edge | null} The same edge in the polygon across it. */
  twin = null;
  /** @type {string | null} */
  door = null;
  /** @type {Edge} */
  next = this;
  /** @type {Edge} */
  previous = this;

  /**
   * @param {number} poly
   * @param {number[]} vertices
   * @param {number} from
   * @param {number} to
   */
  constructor(poly, vertices, from, to) {
    this.poly = poly;
    this.x0 = vertices[3 * from];
    this.y0 = vertices[3 * from + 1];
    this.z0 = vertices[3 * from + 2];
    this.x1 = vertices[3 * to];
    this.y1 = vertices[3 * to + 1];
    this.z1 = vertices[3 * to + 2];
    this.dx = this.x1 - this.x0;
    this.dz = this.z1 - this.z0;
    this.width = length(this.dx, this.dz);
  }

  /**
   * How far a point is on the polygon's side, times the width.
   * @param {number} x
   * @param {number} z
   */
  inside(x, z) {
    return cross(this.dx, this.dz, x - this.x0, z - this.z0);
  }

  /**
   * @param {number} x
   * @param {number} z
   * @param {boolean} isWall
   */
  across(x, z, isWall) {
    return this.inside(x, z) < -(isWall ? SKIN : TINY) * this.width;
  }

  /**
   * Whether a walk keeps to the edge's line but not to the edge, as along a wall in that line.
   * @param {number} x
   * @param {number} z
   * @param {number} toX
   * @param {number} toZ
   */
  runsPast(x, z, toX, toZ) {
    if (this.inside(toX, toZ) < -IN_LINE * this.width) return false;
    const start = ((x - this.x0) * this.dx + (z - this.z0) * this.dz) / this.width;
    const end = ((toX - this.x0) * this.dx + (toZ - this.z0) * this.dz) / this.width;
    return Math.max(start, end) < -IN_LINE || Math.min(start, end) > this.width + IN_LINE;
  }
}

export class Floor {
  /** @type {ReadonlySet<string>} The doors that are shut. */
  shut = new Set();
  /** @type {Box[]} Those of the solid objects, oldest first. */
  boxes = [];
  #polygons;
  #edgeCount;

  /**
   * @param {Pick<Mesh, "vertices" | "polygons">} mesh
   * @param {Cuts} cuts
   */
  constructor(mesh, cuts) {
    const vertices = [...mesh.vertices, ...cuts.vertices.flat()];
    const pieces = new Map(cuts.pieces);
    const rings = mesh.polygons.flatMap((ring, number) => pieces.get(number) ?? [ring]);
    this.#polygons = joined(rings, vertices);
    const edges = this.#polygons.flat();
    this.#edgeCount = edges.length;
    for (const [door, under] of Object.entries(cuts.doors)) {
      for (const number of under) edges[number].door = door;
    }
  }

  /**
   * One input's step.
   * @param {PredictedBody} body
   * @param {number} x From -1 to 1, as it travels.
   * @param {number} z
   * @param {number} dtS
   * @param {Near} [near]
   */
  walk(body, x, z, dtS, near = () => []) {
    const stepM = (body.speed * dtS) / Math.max(1, length(x, z));
    this.#makeRoom(body);
    slideAmong(this.slide, body, near(body, stepM), [x * stepM, z * stepM]);
  }

  /**
   * One tick of knockback.
   * @param {PredictedBody} body
   * @param {number} dtS
   * @param {Near} [near]
   */
  drift(body, dtS, near = () => []) {
    this.#makeRoom(body);
    if (body.push_x === 0 && body.push_z === 0) return;
    this.#makeRoom(body);
    const seconds = Math.min(dtS, PUSH_S);
    const [dx, dz] = [body.push_x * seconds, body.push_z * seconds];
    slideAmong(this.slide, body, near(body, length(dx, dz)), [dx, dz]);
    const kept = length(body.push_x, body.push_z) > PUSH_MIN_MPS ? 1 - seconds / PUSH_S : 0;
    body.push_x *= kept;
    body.push_z *= kept;
  }

  /** @type {Slide} */
  slide = (body, dx, dz) => this.#slide(body, dx, dz);

  /**
   * Step out of each solid object by its nearest side, if the way there is clear.
   * @param {PredictedBody} body
   */
  #makeRoom(body) {
    for (const box of this.boxes) {
      const way = box.wayOut(body);
      if (!way) continue;
      const moved = { ...body };
      this.#slide(moved, ...way);
      if (!box.wayOut(moved)) Object.assign(body, moved);
    }
  }

  /**
   * The side of a solid object that a walk meets first, if any.
   * @param {number} poly
   * @param {number} x
   * @param {number} z
   * @param {number} dx
   * @param {number} dz
   */
  #firstBox(poly, x, z, dx, dz) {
    const y = height(this.#polygons[poly], x, z);
    let first = null;
    for (const box of this.boxes) {
      const met = box.isLevelWith(y) && box.enter(x, z, dx, dz);
      if (met && met.share < (first?.share ?? 1)) first = met;
    }
    return first;
  }

  /**
   * @param {Spot} body
   * @param {number} dx
   * @param {number} dz
   */
  #slide(body, dx, dz) {
    let [{ x, z }, leftX, leftZ] = [body, dx, dz];
    for (let slides = 0; slides < SLIDES_MAX; slides++) {
      const side = this.#firstBox(body.poly, x, z, leftX, leftZ);
      const free = side?.share ?? 1;
      const traced = this.#trace(body.poly, x, z, x + free * leftX, z + free * leftZ);
      const [share, edge] = [traced.share * free, traced.wall];
      body.poly = traced.poly;
      x += share * leftX;
      z += share * leftZ;
      const wall = edge ?? side;
      if (!wall) break;
      if (edge) {
        const squared = edge.dx * edge.dx + edge.dz * edge.dz;
        const projected = ((x - edge.x0) * edge.dx + (z - edge.z0) * edge.dz) / squared;
        const on = Math.min(Math.max(projected, 0), 1);
        x = edge.x0 + on * edge.dx;
        z = edge.z0 + on * edge.dz;
      }
      const along = ((1 - share) * (leftX * wall.dx + leftZ * wall.dz)) / (wall.width * wall.width);
      leftX = along * wall.dx;
      leftZ = along * wall.dz;
      if (leftX * dx + leftZ * dz <= 0) break;
    }
    Object.assign(body, { x, y: height(this.#polygons[body.poly], x, z), z });
  }

  /**
   * Walk straight: the share walked, the last polygon, and the wall that was hit.
   * @param {number} poly
   * @param {number} x
   * @param {number} z
   * @param {number} toX
   * @param {number} toZ
   */
  #trace(poly, x, z, toX, toZ) {
    let walked = 0;
    for (let steps = 0; steps < this.#edgeCount; steps++) {
      const edge = this.#wayOut(poly, x, z, toX, toZ);
      if (!edge) break;
      if (edge.twin && !this.#barred(edge)) {
        poly = edge.twin.poly;
        continue;
      }
      const before = Math.max(edge.inside(x, z), 0);
      const share = before / (before - edge.inside(toX, toZ));
      walked += (1 - walked) * share;
      const onward = this.#roundCorner(
        edge,
        x + share * (toX - x),
        z + share * (toZ - z),
        toX,
        toZ,
      );
      if (!onward) return { share: walked, poly, wall: edge };
      ({ poly, x0: x, z0: z } = onward);
    }
    return { share: 1, poly, wall: null };
  }

  /**
   * @param {number} poly
   * @param {number} x
   * @param {number} z
   * @param {number} toX
   * @param {number} toZ
   */
  #wayOut(poly, x, z, toX, toZ) {
    const [dx, dz] = [toX - x, toZ - z];
    let best = null;
    let least = Number.POSITIVE_INFINITY;
    for (const edge of this.#polygons[poly]) {
      const barred = this.#barred(edge);
      if (!edge.across(toX, toZ, barred) || edge.runsPast(x, z, toX, toZ)) continue;
      const start = cross(dx, dz, edge.x0 - x, edge.z0 - z);
      const miss = Math.max(start, -cross(dx, dz, edge.x1 - x, edge.z1 - z)) + (barred ? TINY : 0);
      if (miss < least) [best, least] = [edge, miss];
    }
    return best;
  }

  /**
   * If the walk only grazes a corner of `wall`, an edge from whose start it can go on.
   * @param {Edge} wall
   * @param {number} x
   * @param {number} z
   * @param {number} toX
   * @param {number} toZ
   */
  #roundCorner(wall, x, z, toX, toZ) {
    const atStart = length(wall.x0 - x, wall.z0 - z) <= SKIN;
    if (!atStart && length(wall.x1 - x, wall.z1 - z) > SKIN) return undefined;
    const edges = fan(atStart ? wall : wall.next);
    if (edges.some(({ previous }) => previous.twin && this.#barred(previous))) return undefined;
    return edges.find((edge) => ![edge, edge.previous].some((it) => it.across(toX, toZ, !it.twin)));
  }

  /** @param {Edge} edge */
  #barred({ twin, door }) {
    return !twin || (door !== null && this.shut.has(door));
  }
}

/**
 * Each polygon's edges, linked to their neighbours and twins.
 * @param {number[][]} rings
 * @param {number[]} vertices
 */
function joined(rings, vertices) {
  /** @type {Map<number, Edge>} */
  const firsts = new Map();
  return rings.map((ring, poly) => {
    const edges = ring.map((from, at) => {
      const to = ring[(at + 1) % ring.length];
      const edge = new Edge(poly, vertices, from, to);
      if (firsts.has(from * vertices.length + to)) return edge;
      firsts.set(from * vertices.length + to, edge);
      edge.twin = firsts.get(to * vertices.length + from) ?? null;
      if (edge.twin) edge.twin.twin = edge;
      return edge;
    });
    edges.forEach((edge, at) => {
      edge.next = edges[(at + 1) % edges.length];
      edge.next.previous = edge;
    });
    return edges;
  });
}

/**
 * The edges that leave this one's start, wall to wall, if the walls there jut out.
 * @param {Edge} edge
 */
function fan(edge) {
  let first = edge;
  while (first.twin) {
    first = first.twin.next;
    if (first === edge) return [];
  }
  const edges = [first];
  let back = first.previous;
  for (; back.twin; back = back.twin.previous) edges.push(back.twin);
  return cross(back.dx, back.dz, first.dx, first.dz) <= TINY * back.width * first.width
    ? edges
    : [];
}

/**
 * The height of a polygon's fan of triangles at a point.
 * @param {Edge[]} edges
 * @param {number} x
 * @param {number} z
 */
function height(edges, x, z) {
  const [apex] = edges;
  let y = apex.y0;
  if (edges.every((edge) => edge.y0 === y)) return y;
  const [dx, dz] = [x - apex.x0, z - apex.z0];
  for (const edge of edges.slice(1, -1)) {
    const [ax, az] = [edge.x0 - apex.x0, edge.z0 - apex.z0];
    const [bx, bz] = [edge.x1 - apex.x0, edge.z1 - apex.z0];
    const [whole, ofA] = [cross(ax, az, bx, bz), cross(dx, dz, bx, bz)];
    if (whole <= TINY) continue;
    const [a, b] = [Math.max(ofA, 0), Math.max(cross(ax, az, dx, dz), 0)];
    y = apex.y0 + (a * (edge.y0 - apex.y0) + b * (edge.y1 - apex.y0)) / Math.max(whole, a + b);
    if (ofA >= 0) break;
  }
  return y;
}

/** @type {(ax: number, az: number, bx: number, bz: number) => number} */
const cross = (ax, az, bx, bz) => ax * bz - az * bx;

/** @type {(x: number, z: number) => number} */
const length = (x, z) => Math.sqrt(x * x + z * z);
