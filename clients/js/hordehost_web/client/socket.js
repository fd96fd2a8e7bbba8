// One websocket, which can be written to before it opens and is silent once it has ended.

/** @import { Data } from "./codecs.js" */
/** @import { LaneOfferMessage } from "./protocol.js" */

/** @typedef {new (url: string, subprotocol: string) => any} WebSocketClass */

export class Socket {
  static hasLane = false;
  onOpen = () => {};
  /** @type {(bytes: number) => void} For all that comes from the host, even without a message. */
  onHeard = () => {};
  /** @type {(data: Data) => void} */
  onData = () => {};
  /** @type {(why: string) => void} */
  onEnd = () => {};
  ended = false;
  /** @type {Array<string | Uint8Array> | null} What waits for the socket to open. */
  #unsent = [];
  /** @protected */
  websocket;

  /**
   * @param {WebSocketClass} WebSocket
   * @param {string} url
   * @param {string} subprotocol
   */
  constructor(WebSocket, url, subprotocol) {
    const websocket = new WebSocket(url, subprotocol);
    this.websocket = websocket;
    websocket.binaryType = "arraybuffer";
    websocket.onopen = () => {
      for (const data of this.#unsent ?? []) websocket.send(data);
      this.#unsent = null;
      this.onOpen();
    };
    websocket.onmessage = (/** @type {MessageEvent} */ event) => {
      if (!this.ended) this.receive(event.data);
    };
    // Browsers do not say what went wrong.
    websocket.onerror = (/** @type {ErrorEvent} */ event) => {
      this.lose(event.message || "it is down, or does not allow the origin of this page");
    };
    websocket.onclose = () => this.lose("the connection closed");
  }

  get opened() {
    return this.#unsent === null;
  }

  /** @returns {"datagram" | "websocket"} */
  get transport() {
    return "websocket";
  }

  /** @param {LaneOfferMessage} _offer Only one that `hasLane` takes it. */
  openLane(_offer) {}

  /** @param {string | Uint8Array} data */
  send(data) {
    if (this.#unsent) this.#unsent.push(data);
    else if (this.websocket.readyState === this.websocket.OPEN) this.websocket.send(data);
  }

  /** @param {string} why */
  end(why) {
    if (this.ended) return;
    this.ended = true;
    // A polite close waits for an answer that a frozen host never gives.
    if (this.websocket.terminate) this.websocket.terminate();
    else this.websocket.close();
    this.onEnd(why);
  }

  /** @protected @param {Data} data */
  receive(data) {
    this.onHeard(typeof data === "string" ? data.length : data.byteLength);
    this.onData(data);
  }

  /** The other end has closed. @protected @param {string} why */
  lose(why) {
    this.end(why);
  }
}
