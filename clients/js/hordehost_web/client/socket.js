// One websocket, which can be written to before it opens and is silent once it has ended.

/** @import { Data } from "./codecs.js" */

/** @typedef {new (url: string, subprotocol: string) => any} WebSocketClass */

export class Socket {
  onOpen = () => {};
  /** @type {(data: Data) => void} */
  onData = () => {};
  /** @type {(why: string) => void} */
  onEnd = () => {};
  ended = false;
  /** @type {Array<string | Uint8Array> | null} What waits for the socket to open. */
  #unsent = [];
  #websocket;

  /**
   * @param {WebSocketClass} WebSocket
   * @param {string} url
   * @param {string} subprotocol
   */
  constructor(WebSocket, url, subprotocol) {
    const websocket = new WebSocket(url, subprotocol);
    this.#websocket = websocket;
    websocket.binaryType = "arraybuffer";
    websocket.onopen = () => {
      for (const data of this.#unsent ?? []) websocket.send(data);
      this.#unsent = null;
      this.onOpen();
    };
    websocket.onmessage = (/** @type {MessageEvent} */ event) => {
      if (!this.ended) this.onData(event.data);
    };
    // Browsers do not say what went wrong.
    websocket.onerror = (/** @type {ErrorEvent} */ event) => {
      this.end(event.message || "it is down, or does not allow the origin of this page");
    };
    websocket.onclose = () => this.end("the connection closed");
  }

  get opened() {
    return this.#unsent === null;
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    if (this.#unsent) this.#unsent.push(data);
    else if (this.#websocket.readyState === this.#websocket.OPEN) this.#websocket.send(data);
  }

  /** @param {string} why */
  end(why) {
    if (this.ended) return;
    this.ended = true;
    // A polite close waits for an answer that a frozen host never gives.
    if (this.#websocket.terminate) this.#websocket.terminate();
    else this.#websocket.close();
    this.onEnd(why);
  }
}
