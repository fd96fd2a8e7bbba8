// Keeps one socket to whichever host has the room, through redirects, hand-offs and crashes.

import { backoffMs } from "./addresses.js";
import {
  ANSWER_MS,
  CHECK_MS,
  LANE_SILENCE_MS,
  LEAVE_MS,
  OPEN_MS,
  PAUSED_MS,
  REDIRECTS_MAX,
  SILENCE_MS,
  SILENCE_TICKS,
} from "./constants.js";
import { ClientError, refusal } from "./errors.js";

/** @import { Codec, Command, Data, Message } from "./codecs.js" */
/** @import { HelloCommand } from "./protocol.js" */
/** @import { Addresses } from "./addresses.js" */
/** @import { Socket, WebSocketClass } from "./socket.js" */

/** @typedef {"idle" | "connecting" | "playing" | "paused" | "reconnecting" | "closed"} Status */

/**
 * @typedef {object} ConnectorOptions
 * @property {Codec} codec
 * @property {Addresses} addresses
 * @property {WebSocketClass} WebSocket
 * @property {typeof Socket} Socket
 * @property {string} query What a room's URL ends in.
 * @property {number} connectTimeoutMs
 * @property {number} reconnectTimeoutMs
 * @property {() => number} epoch
 * @property {() => Promise<HelloCommand>} hello
 * @property {(message: Message) => void} take
 * @property {(bytes: number) => void} count
 * @property {(status: Status, error?: Error) => void} onStatus
 */

/** One socket to one host, from the hello until it ends. */
class Connection {
  welcomed = false;
  quietMs = 0;
  pausedMs = 0;
  silenceMs = SILENCE_MS;

  /**
   * @param {string} host
   * @param {Socket} socket
   */
  constructor(host, socket) {
    this.host = host;
    this.socket = socket;
  }
}

export class Connector {
  /** @type {Status} */
  status = "idle";
  #options;
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Connection | null} A socket to where the room may soon move. */
  #standby = null;
  /** @type {string[]} The hosts that this round has yet to try. */
  #untried = [];
  #rounds = 0;
  #redirects = 0;
  #searchedMs = 0;
  #failure = "no host answered";
  /** @type {ReturnType<typeof setTimeout> | undefined} Set once the player has asked to leave. */
  #leaving;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #checkTimer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {ConnectorOptions} options */
  constructor(options) {
    this.#options = options;
  }

  /** Whether what is sent now goes to the room. */
  get seated() {
    return this.#connection?.welcomed ?? false;
  }

  get transport() {
    return this.#connection?.socket.transport ?? "websocket";
  }

  open() {
    this.#checkTimer = setInterval(() => this.#watch(), CHECK_MS);
    this.#untried = this.#options.addresses.hosts();
    this.#tryNext();
    this.#setStatus("connecting");
  }

  /** @param {Command} command Dropped if there is no seat to send it from. */
  send(command) {
    const data = this.#options.codec.encode(command);
    if (this.seated) this.#connection?.socket.send(data);
  }

  /** Give up the seat, and close once the host has taken note. */
  leave() {
    if (!this.seated && this.status !== "reconnecting") return this.close();
    this.send({ type: "leave" });
    this.#leaving ??= setTimeout(() => this.close(), LEAVE_MS);
  }

  /** @param {Error} [error] */
  close(error) {
    clearInterval(this.#checkTimer);
    clearTimeout(this.#timer);
    clearTimeout(this.#leaving);
    this.#hangUp();
    this.#standby?.socket.end("closed");
    this.#setStatus("closed", error);
  }

  /**
   * @param {Status} status
   * @param {Error} [error]
   */
  #setStatus(status, error) {
    if (this.status === status || this.status === "closed") return;
    this.status = status;
    this.#options.onStatus(status, error);
  }

  #hangUp() {
    const connection = this.#connection;
    this.#connection = null;
    connection?.socket.end("closed");
  }

  /** @returns {void} */
  #tryNext() {
    this.#redirects = 0;
    const host = this.#untried.shift();
    if (host) return void this.#sendHello(host, false);
    this.#untried = this.#options.addresses.hosts();
    this.#timer = setTimeout(() => this.#tryNext(), backoffMs(this.#rounds++));
  }

  /** @param {string} host */
  #connect(host) {
    const { Socket, WebSocket, addresses, codec, query } = this.#options;
    try {
      return new Connection(
        host,
        new Socket(WebSocket, addresses.urlAt(host) + query, codec.subprotocol),
      );
    } catch (error) {
      this.#failure = `${host}: ${/** @type {Error} */ (error).message}`;
      return null;
    }
  }

  /**
   * @param {string} host
   * @param {boolean} redirected
   */
  async #sendHello(host, redirected) {
    const standby = this.#standby;
    this.#standby = null;
    const ready = standby?.host === host && !standby.socket.ended;
    if (!ready) standby?.socket.end("not needed");
    const connection = ready ? standby : this.#connect(host);
    if (!connection) return this.#tryNext();
    this.#connection = connection;
    connection.socket.onHeard = (bytes) => {
      connection.quietMs = 0;
      this.#options.count(bytes);
    };
    connection.socket.onData = (data) => this.#receive(connection, data);
    connection.socket.onEnd = (why) =>
      this.#connection === connection && this.#failOver(connection, why);
    try {
      const hello = await this.#options.hello();
      connection.socket.send(this.#options.codec.encode({ ...hello, redirected }));
    } catch (error) {
      this.close(/** @type {Error} */ (error));
    }
  }

  /**
   * End a connection, and look for the room at `next` or else at the other hosts.
   * @param {Connection} connection
   * @param {string} why
   * @param {string | null} [next]
   */
  #failOver(connection, why, next) {
    if (this.#leaving && connection.welcomed && !next) return this.close();
    this.#hangUp();
    this.#failure = `${connection.host}: ${why}`;
    // If the last host still has the room, any other will redirect to it.
    if (this.status === "playing" || this.status === "paused") {
      this.#untried = this.#options.addresses.hosts(true);
    }
    if (next && this.#redirects++ < REDIRECTS_MAX) this.#sendHello(next, true);
    else this.#tryNext();
    if (this.status !== "connecting") this.#setStatus("reconnecting");
  }

  /**
   * @param {Connection} connection
   * @param {Data} data
   */
  #receive(connection, data) {
    let message;
    try {
      message = this.#options.codec.decode(data);
    } catch (error) {
      return this.close(new ClientError(`${connection.host} sent what cannot be read (${error})`));
    }
    if (!message) return;
    if (message.type === "welcome") {
      if (message.epoch < this.#options.epoch() && !message.rewound) {
        return this.#failOver(connection, "it has an old copy of the room");
      }
      connection.welcomed = true;
      this.#options.addresses.host = connection.host;
      connection.silenceMs = Math.max(
        SILENCE_MS,
        (1000 * SILENCE_TICKS) / message.scenario.tick_rate,
      );
    }
    this.#options.take(message);
    if (this.#connection === connection) this.#follow(connection, message);
  }

  /**
   * @param {Connection} connection
   * @param {Message} message
   * @returns {void}
   */
  #follow(connection, message) {
    const { addresses } = this.#options;
    switch (message.type) {
      case "welcome":
        if (this.#leaving) this.send({ type: "leave" });
        return;
      case "snapshot":
        this.#rounds = this.#redirects = this.#searchedMs = 0;
        return this.#setStatus("playing");
      case "lane_offer":
        return connection.socket.openLane(message);
      case "motion":
        return message.frame ? this.#follow(connection, message.frame) : undefined;
      case "frame":
        connection.pausedMs = 0;
        if (this.status === "paused") this.#setStatus("playing");
        return;
      case "paused":
        if (message.waiting?.length) connection.pausedMs = 0; // The host is well.
        if (this.status === "playing") this.#setStatus("paused");
        return;
      case "hosts":
        return addresses.learn(message.urls);
      case "prepare":
        return this.#prepare(connection, message.url);
      case "redirect":
        if (message.url && !addresses.allows(message.url)) {
          return this.#failOver(
            connection,
            `it redirected to ${message.url}, which is not encrypted`,
          );
        }
        return this.#failOver(connection, "it does not have the room", message.url);
      case "refused":
        if (message.retry) return this.#failOver(connection, message.reason);
        return this.close(this.#leaving ? undefined : refusal(message));
    }
  }

  /**
   * @param {Connection} connection
   * @param {string} host
   */
  #prepare(connection, host) {
    this.#standby?.socket.end("not needed");
    this.#standby = this.#options.addresses.allows(host) ? this.#connect(host) : null;
    if (!this.#standby) return;
    const standby = this.#options.codec.encode({ type: "standby" });
    const { socket } = this.#standby;
    socket.send(standby);
    socket.onOpen = () => connection.socket.send(standby);
  }

  /** Time is counted in runs of a timer, so that a stall of our own is not blamed on the host. */
  #watch() {
    const { addresses, connectTimeoutMs, reconnectTimeoutMs } = this.#options;
    const searching = this.status === "connecting" || this.status === "reconnecting";
    const limitMs = this.status === "connecting" ? connectTimeoutMs : reconnectTimeoutMs;
    if (searching) this.#searchedMs += CHECK_MS;
    if (searching && this.#searchedMs >= limitMs) {
      const text = `room ${addresses.room} was not reached in ${limitMs / 1000} s (${this.#failure})`;
      return this.close(new ClientError(text));
    }
    const connection = this.#connection;
    if (!connection) return;
    connection.quietMs += CHECK_MS;
    if (this.status === "paused") connection.pausedMs += CHECK_MS;
    if (this.transport === "datagram") {
      connection.silenceMs = Math.max(connection.silenceMs, LANE_SILENCE_MS);
    }
    const waitMs = connection.socket.opened ? ANSWER_MS : OPEN_MS * (1 + this.#rounds);
    if (connection.quietMs > (searching ? waitMs : connection.silenceMs)) {
      this.#failOver(connection, "it does not answer");
    } else if (connection.pausedMs > PAUSED_MS && addresses.hosts().length > 1) {
      this.#failOver(connection, "it cannot reach its store");
    }
  }
}
