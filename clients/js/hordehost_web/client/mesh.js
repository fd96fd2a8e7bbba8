// The navmesh, as hosts serve it.

import { ClientError } from "./errors.js";
import { unpack } from "./msgpack.js";

/** @import { Position } from "./protocol.js" */

/**
 * @typedef {{ start: Position, end: Position, two_way: boolean, kind: string, radius: number,
 *   via?: [Position, Position], ledge?: number }} Connector
 */

const FETCH_TIMEOUT_MS = 30_000;

export class Mesh {
  /** @param {Record<string, any>} data The map that `/meshes/HASH` gives, in either format. */
  constructor(data) {
    if (data.version !== 1) throw new ClientError(`mesh version ${data.version} is not known`);
    /** The x, y and z of each vertex in turn. */
    this.vertices = Float64Array.from(data.vertices);
    /** @type {number[][]} The vertices of each convex polygon. */
    this.polygons = data.polygons;
    /** @type {Connector[]} */
    this.links = data.links;
    /** @type {Record<string, Position>} */
    this.markers = data.markers;
    /** @type {number} */
    this.baked_radius = data.baked_radius;
    /** The x, y and z of each corner of each solid triangle. */
    this.collision = Float64Array.from(data.collision);
  }
}

/**
 * The mesh with this hash, from the first host that has it.
 * @param {string[]} hosts
 * @param {string} hash
 * @param {AbortSignal} unwanted Ends the search, which would keep a process from ending.
 * @param {typeof globalThis.fetch} fetch
 */
export async function fetchMesh(hosts, hash, unwanted, fetch = globalThis.fetch) {
  const failures = [];
  for (const host of hosts) {
    const url = `${host.replace(/^ws/, "http")}/meshes/${hash}`;
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const timer = setTimeout(abort, FETCH_TIMEOUT_MS);
    unwanted.addEventListener("abort", abort);
    try {
      unwanted.throwIfAborted();
      const response = await fetch(url, { signal: attempt.signal });
      if (!response.ok) throw new Error(`status ${response.status}`);
      return new Mesh(unpack(new Uint8Array(await response.arrayBuffer())));
    } catch (error) {
      failures.push(`${url}: ${/** @type {Error} */ (error).message}`);
    } finally {
      clearTimeout(timer);
      unwanted.removeEventListener("abort", abort);
    }
  }
  throw new ClientError(`no host gave the mesh (${failures.join("; ")})`);
}
