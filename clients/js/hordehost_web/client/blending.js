// Bodies that were extrapolated go on from where they were drawn, and return to their real paths.

/** @typedef {{ x: number, y: number, z: number }} Point */

/** @template {Point} T */
export class Blend {
  /** @type {Map<number, Point>} */
  #offsets = new Map();
  #keyOf;

  /** @param {(body: T) => number} keyOf */
  constructor(keyOf) {
    this.#keyOf = keyOf;
  }

  /**
   * Where they are drawn, for `toward`.
   * @param {T[]} drawn
   */
  positions(drawn) {
    return new Map(drawn.map((it) => [this.#keyOf(it), { x: it.x, y: it.y, z: it.z }]));
  }

  /**
   * @param {Map<number, Point>} drawn
   * @param {T[]} real Where they really were at that moment.
   * @param {number} reachM One that was further off has been put somewhere else.
   */
  toward(drawn, real, reachM) {
    this.#offsets.clear();
    for (const body of real) {
      const was = drawn.get(this.#keyOf(body)) ?? body;
      const [x, y, z] = [was.x - body.x, was.y - body.y, was.z - body.z];
      const gapM = Math.hypot(x, y, z);
      if (gapM > 0 && gapM <= reachM) this.#offsets.set(this.#keyOf(body), { x, y, z });
    }
  }

  /** @param {T[]} bodies @param {number} share How much of each offset is left. */
  apply(bodies, share) {
    if (share <= 0 || !this.#offsets.size) return;
    for (const body of bodies) {
      const offset = this.#offsets.get(this.#keyOf(body));
      if (!offset) continue;
      body.x += share * offset.x;
      body.y += share * offset.y;
      body.z += share * offset.z;
    }
  }
}
