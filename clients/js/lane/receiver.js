// Chunks in, in any order and any number of times. Messages out, each once.

import {
  CHUNK_BYTES_MAX,
  CHUNK_HEAD_BYTES,
  CHUNKS_BYTES_MAX,
  EMPTY,
  LENGTH,
  MORE,
  PACKET_HEAD_BYTES,
  SPLIT_BYTES_MAX,
  UNORDERED,
  WINDOW,
} from "./packets.js";

/** @typedef {{ follows: number, flags: number, data: Buffer }} Held */

export class ChunkReceiver {
  /** Every chunk below it has been delivered. */
  #ack = 0;
  /** @type {Map<number, Held | null>} Those above it that have come. Null once delivered. */
  #ahead = new Map();
  #partial = EMPTY;

  /**
   * The start of a packet that acknowledges what has come.
   * @param {number} firstByte
   */
  packetHead(firstByte) {
    const bits = [...this.#ahead.keys()].map((number) => number - this.#ack);
    const maskBytes = (Math.max(-1, ...bits) >> 3) + 1;
    const head = Buffer.alloc(PACKET_HEAD_BYTES + maskBytes);
    head[0] = firstByte;
    head.writeUIntBE(this.#ack, 1, 3);
    head[4] = maskBytes;
    for (const bit of bits) head[PACKET_HEAD_BYTES + (bit >> 3)] |= 1 << (bit & 7);
    return head;
  }

  /**
   * Take a packet's chunks. Returns the messages that they free.
   * @param {Buffer} chunks
   */
  read(chunks) {
    /** @type {Buffer[]} */
    const messages = [];
    for (let at = 0; at < chunks.length; ) {
      const start = at + CHUNK_HEAD_BYTES;
      if (start > chunks.length) throw new RangeError("a packet ends inside a chunk's head");
      const [number, after] = [chunks.readUIntBE(at, 3), chunks[at + 3]];
      const [flags, ahead] = [chunks.readUInt16BE(at + 4), number - this.#ack];
      at = flags & LENGTH ? start + (flags & LENGTH) : chunks.length;
      if (at > chunks.length || (chunks.length > CHUNKS_BYTES_MAX && (ahead || flags))) {
        throw new RangeError("a packet's length does not fit its chunks");
      }
      if (ahead >= WINDOW) throw new RangeError("a chunk is too far ahead");
      if (ahead < 0 || this.#ahead.has(number)) continue;
      const follows = after ? number - after : -1;
      this.#ahead.set(number, { follows, flags, data: chunks.subarray(start, at) });
      // The rest of the packet may need the window to have moved.
      if (ahead === 0) this.#release(messages);
    }
    this.#release(messages);
    return messages;
  }

  /** @param {Buffer[]} messages */
  #release(messages) {
    for (const [number, held] of [...this.#ahead].sort(([a], [b]) => a - b)) {
      if (held && (held.follows < this.#ack || this.#ahead.get(held.follows) === null)) {
        this.#ahead.set(number, null);
        this.#deliver(held, messages);
      }
    }
    while (this.#ahead.delete(this.#ack)) this.#ack++;
  }

  /** @param {Held} chunk @param {Buffer[]} messages */
  #deliver({ flags, data }, messages) {
    if (flags & MORE) {
      this.#partial = Buffer.concat([this.#partial, data]);
      if (data.length !== CHUNK_BYTES_MAX || this.#partial.length >= SPLIT_BYTES_MAX) {
        throw new RangeError("a message is split wrongly");
      }
    } else if (this.#partial.length && !(flags & UNORDERED)) {
      messages.push(Buffer.concat([this.#partial, data]));
      this.#partial = EMPTY;
    } else if (data.length) {
      messages.push(data);
    }
  }
}
