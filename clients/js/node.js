// The entry for Node, which adds the lane. Node 20 has no WebSocket, and that of later versions
// cannot drop a socket whose host has frozen, which would keep the process from ending.

import { WebSocket as Ws } from "ws";
import { Client as PortableClient, Lobby as PortableLobby } from "./hordehost_web/client/index.js";
import { LaneSocket } from "./lane/socket.js";

/** @import { Options } from "./hordehost_web/client/index.js" */

export * from "./hordehost_web/client/index.js";

/** As in a browser, code that awaits one message runs before the next, even if both came at once. */
class WebSocket extends Ws {
  /**
   * @param {string} url
   * @param {string} subprotocol
   */
  constructor(url, subprotocol) {
    super(url, subprotocol, { allowSynchronousEvents: false });
    this.once("upgrade", ({ socket }) => {
      this.peer = { address: socket.remoteAddress, port: socket.remotePort };
    });
  }
}

/**
 * A game's own `WebSocket` may go through a proxy, so it gets no lane.
 * @param {Options} [options]
 */
function forNode(options) {
  return options?.WebSocket ? options : { ...options, WebSocket, Socket: LaneSocket };
}

export class Client extends PortableClient {
  /** @param {ConstructorParameters<typeof PortableClient>} args */
  constructor(...[url, options]) {
    super(url, forNode(options));
  }
}

export class Lobby extends PortableLobby {
  /** @param {ConstructorParameters<typeof PortableLobby>} args */
  constructor(...[url, options]) {
    super(url, forNode(options));
  }
}
