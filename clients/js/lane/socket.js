// A websocket with a lane beside it: the lane's UDP socket and its timer.

import dgram from "node:dgram";
import { LANE_POLL_MS } from "../hordehost_web/client/constants.js";
import { Socket } from "../hordehost_web/client/socket.js";
import { Lane } from "./lane.js";

/** @import { LaneOfferMessage } from "../hordehost_web/client/protocol.js" */

/** @param {LaneOfferMessage} offer */
function isWellFormed({ id, client_key, host_key, port }) {
  const sizes = [id, client_key, host_key].map((each) => each instanceof Uint8Array && each.length);
  return `${sizes}` === "4,32,32" && (port == null || (port & 0xffff) === port);
}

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
    if (!isWellFormed(offer)) return this.lose("its lane offer is malformed");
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
    const timer = setInterval(() => this.#run((now) => lane.poll(now)), LANE_POLL_MS);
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
      this.#run((now) => this.#lane?.flush(now));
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

  /** @template T @param {(now: number) => T} step */
  #run(step) {
    try {
      return step(performance.now());
    } catch (error) {
      this.lose(`its lane broke the protocol (${error})`);
    }
  }

  /** @param {Buffer} data @param {Lane["receiveDatagram"]} read */
  #take(data, read) {
    const messages = this.#run((now) => this.#lane && read.call(this.#lane, data, now));
    if (messages) this.onHeard(data.length);
    // One at a time, so that code that awaits one message runs before the next.
    for (const message of messages ?? []) setImmediate(() => this.ended || this.onData(message));
  }
}
