// The client's end of a lane, without I/O. It carries messages by datagram while those pass, and
// else by websocket.

import {
  LANE_FALL_BACK_MS,
  LANE_KEEP_ALIVE_MS,
  LANE_PROBE_MS,
  LANE_QUICK_PROBES,
  LANE_QUIET_MS,
  LANE_RETRY_MAX_MS,
  LANE_SLOW_PROBE_MS,
  LANE_STEADY_MS,
  LANE_STUCK_MS,
} from "../hordehost_web/client/constants.js";
import {
  CHALLENGE,
  ECHO,
  EMPTY,
  ON_WEBSOCKET,
  PROBE,
  readHead,
  SPLIT_BYTES_MAX,
  TOKEN_BYTES,
} from "./packets.js";
import { ChunkReceiver } from "./receiver.js";
import { Opener, Sealer } from "./sealing.js";
import { ChunkSender } from "./sender.js";

/** @import { LaneOfferMessage } from "../hordehost_web/client/protocol.js" */

/** @typedef {(data: Uint8Array) => void} Write */

const NEVER = Number.NEGATIVE_INFINITY;

/** `send` queues and `flush` writes. What receives throws if the host breaks the format. */
export class Lane {
  /** It sends by datagram. */
  isUp = false;
  #sender = new ChunkSender();
  #receiver = new ChunkReceiver();
  #sealer;
  #opener;
  #writeWebsocket;
  #writeDatagram;
  #owesAck = false;
  #probes = 0;
  #failures = 0;
  #flushedMs = NEVER;
  #sentMs = NEVER;
  #heardMs = NEVER;
  #upMs = NEVER;
  #probeMs = NEVER;
  #retryMs = NEVER;

  /** @param {LaneOfferMessage} offer @param {Write} writeWebsocket @param {Write} writeDatagram */
  constructor({ id, client_key, host_key }, writeWebsocket, writeDatagram) {
    this.#sealer = new Sealer(client_key, id);
    this.#opener = new Opener(host_key, 0);
    this.#writeWebsocket = writeWebsocket;
    this.#writeDatagram = writeDatagram;
  }

  /** @param {Uint8Array} message */
  send(message) {
    if (!this.#sender.count) this.#writeWebsocket(message);
    else if (message.length > SPLIT_BYTES_MAX) this.#sendByWebsocket(message);
    else this.#sender.add(message);
  }

  /** @param {number} nowMs */
  flush(nowMs) {
    this.#flushedMs = nowMs;
    if (this.isUp && this.#hasFailed(nowMs)) this.#fallBack(nowMs);
    if (!this.isUp || this.#sender.isPastWindow) this.flushToWebsocket();
    if (!this.isUp) return;
    const packets = this.#sender.takeForDatagrams(nowMs);
    if (!packets.length && !this.#owesAck && nowMs - this.#sentMs < LANE_KEEP_ALIVE_MS) return;
    [this.#owesAck, this.#sentMs] = [false, nowMs];
    const head = this.#receiver.packetHead(this.#opener.lost);
    for (const chunks of packets.length ? packets : [EMPTY]) this.#writeSealed(head, chunks);
  }

  /** All that is not acknowledged. Call it before the websocket is closed. */
  flushToWebsocket() {
    for (const chunks of this.#sender.takeForWebsocket()) this.#writePacket(chunks);
    if (this.#owesAck) this.#writePacket(EMPTY);
  }

  /** @param {number} nowMs */
  poll(nowMs) {
    if (nowMs - this.#flushedMs >= LANE_QUIET_MS) this.flush(nowMs);
    if (this.isUp || nowMs < Math.max(this.#probeMs, this.#retryMs)) return;
    this.#probes++;
    this.#probeMs = nowMs + (this.#probes < LANE_QUICK_PROBES ? LANE_PROBE_MS : LANE_SLOW_PROBE_MS);
    this.#writeSealed(Buffer.of(PROBE));
  }

  /**
   * The messages that it frees, or itself if it is a plain one.
   * @param {Buffer} data @param {number} nowMs
   */
  receiveWebsocket(data, nowMs) {
    return data[0] === ON_WEBSOCKET ? this.#read(data, nowMs) : [data];
  }

  /**
   * The messages that it frees, or null if it is dropped.
   * @param {Buffer} datagram @param {number} nowMs
   */
  receiveDatagram(datagram, nowMs) {
    const plaintext = this.#opener.open(datagram);
    if (!plaintext?.length) return null;
    this.#heardMs = nowMs;
    if (plaintext[0] < PROBE) return this.#read(plaintext, nowMs);
    if (plaintext[0] !== CHALLENGE || plaintext.length !== 1 + TOKEN_BYTES) {
      throw new RangeError("a datagram is neither a packet nor a challenge");
    }
    if (nowMs >= this.#retryMs) {
      this.#writeSealed(Buffer.of(ECHO), plaintext.subarray(1));
      this.#goUp(nowMs);
    }
    return [];
  }

  /** @param {Buffer} packet @param {number} nowMs */
  #read(packet, nowMs) {
    const { ack, mask, chunks } = readHead(packet);
    this.#sender.acknowledge(ack, mask, nowMs);
    this.#owesAck ||= chunks.length > 0;
    return this.#receiver.read(chunks);
  }

  /** @param {Buffer[]} parts */
  #writeSealed(...parts) {
    this.#writeDatagram(this.#sealer.seal(Buffer.concat(parts)));
  }

  /** @param {Buffer} chunks */
  #writePacket(chunks) {
    this.#owesAck = false;
    this.#writeWebsocket(Buffer.concat([this.#receiver.packetHead(ON_WEBSOCKET), chunks]));
  }

  /** @param {Uint8Array} message */
  #sendByWebsocket(message) {
    for (const chunks of this.#sender.takeForWebsocket()) this.#writePacket(chunks);
    this.#writePacket(this.#sender.addForWebsocket(message));
  }

  /** @param {number} nowMs */
  #goUp(nowMs) {
    this.#probes = 0;
    if (this.isUp) return;
    [this.isUp, this.#upMs] = [true, nowMs];
    // Every chunk follows this empty one, and so the plain messages before it.
    if (!this.#sender.count) this.#sendByWebsocket(EMPTY);
  }

  /** @param {number} nowMs */
  #hasFailed(nowMs) {
    const waitedMs = nowMs - Math.min(this.#heardMs, this.#sender.waitingSinceMs);
    return waitedMs > LANE_FALL_BACK_MS || this.#sender.oldestAgeMs(nowMs) > LANE_STUCK_MS;
  }

  /** @param {number} nowMs */
  #fallBack(nowMs) {
    this.isUp = false;
    this.#sender.forgetDatagrams();
    this.#failures = nowMs - this.#upMs < LANE_STEADY_MS ? this.#failures + 1 : 0;
    const waitMs = this.#failures < 3 ? 0 : 1000 * 2 ** (this.#failures - 3);
    this.#retryMs = nowMs + Math.min(waitMs, LANE_RETRY_MAX_MS);
  }
}
