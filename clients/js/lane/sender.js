// A client's messages in, chunks out. It keeps each chunk until that is acknowledged.

import {
  LANE_DATAGRAMS_MAX,
  LANE_REORDER_MS,
  LANE_SMALL_BYTES,
  LANE_SMALL_REPEATS,
} from "../hordehost_web/client/constants.js";
import { CHUNK_BYTES_MAX, CHUNK_HEAD_BYTES, CHUNKS_BYTES_MAX, MORE, WINDOW } from "./packets.js";

/**
 * @typedef {object} Chunk
 * @property {Buffer} data With its head.
 * @property {number} repeats In how many more datagrams it goes, unless it is acknowledged first.
 * @property {number} firstMs When it was first in a datagram.
 * @property {number} lastMs
 * @property {boolean} isOnWebsocket
 */

const NEVER = Number.NEGATIVE_INFINITY;
/** Of a chunk that is not small. A client sends too little to fill a line, so this is fixed. */
const REPEATS = 2;
/** A chunk is sent again after twice the round trip and this. */
const TIMEOUT_MS = 150;

export class ChunkSender {
  count = 0;
  /** Since when datagrams' chunks have been out and none has been acknowledged. */
  waitingSinceMs = Number.POSITIVE_INFINITY;
  #ack = 0;
  /** @type {Map<number, Chunk>} */
  #unacked = new Map();
  #ackedSentMs = NEVER;
  #roundTripMs = 0;

  /** Whether there are chunks that no datagram may carry. */
  get isPastWindow() {
    return this.count - this.#ack > WINDOW;
  }

  /** @param {Uint8Array} message Of up to `SPLIT_BYTES_MAX`. */
  add(message) {
    for (let at = 0; at < message.length; at += CHUNK_BYTES_MAX) {
      const part = message.subarray(at, at + CHUNK_BYTES_MAX);
      const flags = part.length | (at + part.length < message.length ? MORE : 0);
      const repeats = part.length > LANE_SMALL_BYTES ? REPEATS : LANE_SMALL_REPEATS;
      const chunk = { repeats, firstMs: NEVER, lastMs: NEVER, isOnWebsocket: false };
      this.#unacked.set(this.count, { ...chunk, data: this.#numbered(1, flags, part) });
    }
  }

  /**
   * The chunk, of any length, which is not kept. It must follow those of `takeForWebsocket`.
   * @param {Uint8Array} message
   */
  addForWebsocket(message) {
    return this.#numbered(0, 0, message);
  }

  /** @param {number} after @param {number} flags @param {Uint8Array} data */
  #numbered(after, flags, data) {
    const head = Buffer.alloc(CHUNK_HEAD_BYTES);
    head.writeUIntBE(this.count++, 0, 3);
    head[3] = after;
    head.writeUInt16BE(flags, 4);
    return Buffer.concat([head, data]);
  }

  /** @param {number} ack @param {Uint8Array} mask @param {number} nowMs */
  acknowledge(ack, mask, nowMs) {
    const last = mask.findLastIndex(Boolean);
    if (ack + (last < 0 ? 0 : 8 * last + 32 - Math.clz32(mask[last])) > this.count) {
      throw new RangeError("a packet acknowledges a chunk that was not sent");
    }
    this.#ack = Math.max(this.#ack, ack);
    let newest;
    for (const [number, chunk] of this.#unacked) {
      const bit = number - ack;
      if (bit >= 0 && !((mask[bit >> 3] >> (bit & 7)) & 1)) continue;
      this.#unacked.delete(number);
      newest = chunk;
    }
    if (!newest) return;
    this.waitingSinceMs = this.#unacked.size ? nowMs : Number.POSITIVE_INFINITY;
    if (newest.firstMs <= this.#ackedSentMs) return;
    this.#ackedSentMs = newest.firstMs;
    this.#roundTripMs += (nowMs - newest.firstMs - this.#roundTripMs) / 4;
  }

  /**
   * The chunks of some packets: those that are new or lost, and then the repeats.
   * @param {number} nowMs
   */
  takeForDatagrams(nowMs) {
    const timeoutMs = 2 * this.#roundTripMs + TIMEOUT_MS;
    const lostBeforeMs = Math.max(this.#ackedSentMs - LANE_REORDER_MS, nowMs - timeoutMs);
    const [due, repeated] = [/** @type {Chunk[]} */ ([]), /** @type {Chunk[]} */ ([])];
    for (const chunk of this.#unacked.values()) {
      if (chunk.lastMs < lostBeforeMs) due.push(chunk);
      else if (chunk.repeats-- > 0) repeated.push(chunk);
    }
    const packets = inPackets([...due, ...repeated]).slice(0, LANE_DATAGRAMS_MAX);
    for (const chunk of packets.flat()) {
      chunk.lastMs = nowMs;
      if (chunk.firstMs === NEVER) chunk.firstMs = nowMs;
      this.waitingSinceMs = Math.min(this.waitingSinceMs, nowMs);
    }
    return packets.map(joined);
  }

  /** The chunks of some packets: in order, all that the websocket has not had. */
  takeForWebsocket() {
    const fresh = [...this.#unacked.values()].filter((chunk) => !chunk.isOnWebsocket);
    for (const [number, chunk] of this.#unacked) {
      chunk.isOnWebsocket = true;
      if (number >= this.#ack + WINDOW) this.#unacked.delete(number);
    }
    return inPackets(fresh).map(joined);
  }

  /**
   * For how long datagrams have tried to deliver the first chunk that is kept.
   * @param {number} nowMs
   */
  oldestAgeMs(nowMs) {
    const [oldest] = this.#unacked.values();
    return oldest && oldest.firstMs > NEVER ? nowMs - oldest.firstMs : 0;
  }

  /** They have stopped passing. When they pass again, all that is kept is sent as new. */
  forgetDatagrams() {
    this.waitingSinceMs = Number.POSITIVE_INFINITY;
    for (const chunk of this.#unacked.values()) chunk.firstMs = chunk.lastMs = NEVER;
  }
}

/** @param {Chunk[]} chunks */
function inPackets(chunks) {
  /** @type {Chunk[][]} */
  const packets = [];
  let free = 0;
  for (const chunk of chunks) {
    if (chunk.data.length > free) {
      packets.push([]);
      free = CHUNKS_BYTES_MAX;
    }
    packets[packets.length - 1].push(chunk);
    free -= chunk.data.length;
  }
  return packets;
}

/** @param {Chunk[]} chunks */
function joined(chunks) {
  return Buffer.concat(chunks.map(({ data }) => data));
}
