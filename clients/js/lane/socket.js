// A websocket with a lane beside it: the lane's UDP socket and its timer.

import dgram from "node:dgram";
import { LANE_POLL_MS } from "../hordehost_web/client/constants.js";
import { Socket } from "../hordehost_web/client/socket.js";
import { Lane } from "./lane.js";

/** @import { LaneOfferMessage } from "../hordehost_web/client/protocol.js" */

/** Its websocket must have a `peer`: the `address` and `port` of the other end. */
export class LaneSocket extends Socket {
  static hasLane = true;
  /** @type {Lane | null} */
  #lane = null;
  #closeLane = () => {};
  #willFlush = false;

  get transport() {
    return this.#lane?.isUp ? "datagram" : "websocket";
  }

  /** @param {LaneOfferMessage} offer */
  openLane(offer) {
    if (this.#lane || this.ended) return;
    const { address, port } = this.websocket.peer;
    const udp = dgram.createSocket(address.includes(":") ? "udp6" : "udp4");
    const lane = new Lane(
      offer,
      (data) => super.send(data),
      (datagram) => udp.send(datagram, offer.port || port, address),
    );
    udp.on("error", () => {}); // Play then stays on the websocket.
    udp.on("message", (data) => this.#take(data, lane.receiveDatagram));
    // It is not connected, so that it follows the machine from address to address.
    udp.bind(0, address === "::1" ? address : address.startsWith("127.") ? "127.0.0.1" : undefined);
    const timer = setInterval(() => lane.poll(performance.now()), LANE_POLL_MS);
    this.#lane = lane;
    this.#closeLane = () => {
      lane.flushToWebsocket();
      clearInterval(timer);
      udp.close();
    };
    lane.poll(performance.now());
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    if (!this.#lane) return super.send(data);
    this.#lane.send(/** @type {Uint8Array} */ (data));
    if (this.#willFlush) return;
    this.#willFlush = true;
    queueMicrotask(() => {
      this.#willFlush = false;
      this.#lane?.flush(performance.now());
    });
  }

  /** @param {string} why */
  end(why) {
    if (this.#lane) this.#closeLane();
    this.#lane = null;
    super.end(why);
  }

  /** @protected @param {ArrayBuffer} data */
  receive(data) {
    if (this.#lane) this.#take(Buffer.from(data), this.#lane.receiveWebsocket);
    else super.receive(data);
  }

  /** What came before the close is still to be handed on. @protected @param {string} why */
  lose(why) {
    setImmediate(() => this.end(why));
  }

  /** @param {Buffer} data @param {Lane["receiveDatagram"]} read */
  #take(data, read) {
    let messages;
    try {
      messages = this.#lane && read.call(this.#lane, data, performance.now());
    } catch (error) {
      return this.lose(`its lane broke the protocol (${error})`);
    }
    if (messages) this.onHeard(data.length);
    // One at a time, so that code that awaits one message runs before the next.
    for (const message of messages ?? []) setImmediate(() => this.ended || this.onData(message));
  }
}
