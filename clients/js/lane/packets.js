// What a datagram holds once it is opened. docs/lane.md has the format.

/** A first byte below these starts a packet, and is how many of 64 datagrams its sender missed. */
export const [PROBE, CHALLENGE, ECHO] = [0x80, 0x81, 0x82];
/** It starts a packet on the websocket. No msgpack starts with it. */
export const ON_WEBSOCKET = 0xc1;
export const TOKEN_BYTES = 8;
export const [PACKET_HEAD_BYTES, CHUNK_HEAD_BYTES] = [5, 6];
export const [MORE, UNORDERED, LENGTH] = [0x8000, 0x4000, 0x3fff];
/** A datagram's chunks are numbered less than this far above the receiver's ack. */
export const WINDOW = 256;
/** Of one packet. */
export const CHUNKS_BYTES_MAX = 1130;
/** Without its head. A chunk with `MORE` has just this many. */
export const CHUNK_BYTES_MAX = 1120;
/** A longer message is one chunk, which only the websocket carries. */
export const SPLIT_BYTES_MAX = 8 * CHUNK_BYTES_MAX;

export const EMPTY = Buffer.alloc(0);

/** @param {Buffer} packet */
export function readHead(packet) {
  const end = PACKET_HEAD_BYTES + packet[PACKET_HEAD_BYTES - 1];
  if (!(end <= Math.min(packet.length, PACKET_HEAD_BYTES + WINDOW / 8))) {
    throw new RangeError("a packet's head is cut short, or its mask is too long");
  }
  const [mask, chunks] = [packet.subarray(PACKET_HEAD_BYTES, end), packet.subarray(end)];
  return { ack: packet.readUIntBE(1, 3), mask, chunks };
}
