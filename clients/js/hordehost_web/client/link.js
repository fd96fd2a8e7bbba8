// Keeps one socket to whichever host has the room, through redirects, hand-offs and crashes.

import { ClientError, Refused } from "./errors.js";
import { backoffMs } from "./route.js";
import { Socket } from "./socket.js";

/** @import { Codec, Command, Data, Message } from "./codecs.js" */
/** @import { HelloCommand } from "./protocol.js" */
/** @import { Route } from "./route.js" */
/** @import { WebSocketClass } from "./socket.js" */

/** @typedef {"idle" | "connecting" | "playing" | "paused" | "reconnecting" | "closed"} Status */

/**
 * @typedef {object} Session What a link serves.
 * @property {Codec} codec
 * @property {Route} route
 * @property {WebSocketClass} WebSocket
 * @property {number} connectTimeoutMs
 * @property {number} reconnectTimeoutMs
 * @property {() => number} epoch
 * @property {() => Promise<HelloCommand>} hello
 * @property {(message: Message, bytes: number) => void} take
 * @property {(status: Status, error?: Error) => void} onStatus
 */

/** Time is counted in beats of a timer, so that a stall of our own is not blamed on the host. */
const BEAT_MS = 250;
const OPEN_MS = 2000;
/** A host may hold a hello while it takes the room over, and a big snapshot takes a while. */
const ANSWER_MS = 12_000;
const SILENCE_MS = 1000;
const PAUSED_MS = 3000;
const LEAVE_MS = 2000;
const REDIRECTS_MAX = 4;

/** One hello to one host, and the stay that follows if it is welcomed. */
class Visit {
  welcomed = false;
  quietMs = 0;
  pausedMs = 0;

  /**
   * @param {string} host
   * @param {Socket} socket
   */
  constructor(host, socket) {
    this.host = host;
    this.socket = socket;
  }
}

export class Link {
  /** @type {Status} */
  status = "idle";
  #session;
  /** @type {Visit | null} */
  #visit = null;
  /** @type {Visit | null} A socket to where the room may soon move. */
  #standby = null;
  /** @type {string[]} The hosts that this round has yet to try. */
  #untried = [];
  #rounds = 0;
  #redirects = 0;
  #searchedMs = 0;
  #silenceMs = SILENCE_MS;
  #failure = "no host answered";
  /** @type {ReturnType<typeof setTimeout> | undefined} Set once the player has asked to leave. */
  #leaving;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #beat;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Whether what is sent now goes to the room. */
  get seated() {
    return this.#visit?.welcomed ?? false;
  }

  open() {
    this.#beat = setInterval(() => this.#watch(), BEAT_MS);
    this.#untried = this.#session.route.hosts();
    this.#tryNext();
    this.#become("connecting");
  }

  /** @param {Command} command Dropped if there is no seat to send it from. */
  send(command) {
    const data = this.#session.codec.encode(command);
    if (this.seated) this.#visit?.socket.send(data);
  }

  /** Give up the seat, and close once the host has taken note. */
  leave() {
    if (!this.seated && this.status !== "reconnecting") return this.close();
    this.send({ type: "leave" });
    this.#leaving ??= setTimeout(() => this.close(), LEAVE_MS);
  }

  /** @param {Error} [error] */
  close(error) {
    clearInterval(this.#beat);
    clearTimeout(this.#timer);
    clearTimeout(this.#leaving);
    this.#hangUp();
    this.#standby?.socket.end("closed");
    this.#become("closed", error);
  }

  /**
   * @param {Status} status
   * @param {Error} [error]
   */
  #become(status, error) {
    if (this.status === status || this.status === "closed") return;
    this.status = status;
    this.#session.onStatus(status, error);
  }

  #hangUp() {
    const visit = this.#visit;
    this.#visit = null;
    visit?.socket.end("closed");
  }

  /** @returns {void} */
  #tryNext() {
    this.#redirects = 0;
    const host = this.#untried.shift();
    if (host) return void this.#greet(host, false);
    this.#untried = this.#session.route.hosts();
    this.#timer = setTimeout(() => this.#tryNext(), backoffMs(this.#rounds++));
  }

  /** @param {string} host */
  #dial(host) {
    const { WebSocket, route, codec } = this.#session;
    try {
      return new Visit(host, new Socket(WebSocket, route.urlAt(host), codec.subprotocol));
    } catch (error) {
      this.#failure = `${host}: ${/** @type {Error} */ (error).message}`;
      return null;
    }
  }

  /**
   * @param {string} host
   * @param {boolean} redirected
   */
  async #greet(host, redirected) {
    const standby = this.#standby;
    this.#standby = null;
    const ready = standby?.host === host && !standby.socket.ended;
    if (!ready) standby?.socket.end("not needed");
    const visit = ready ? standby : this.#dial(host);
    if (!visit) return this.#tryNext();
    this.#visit = visit;
    visit.socket.onData = (data) => this.#receive(visit, data);
    visit.socket.onEnd = (why) => this.#visit === visit && this.#moveOn(visit, why);
    try {
      const hello = await this.#session.hello();
      visit.socket.send(this.#session.codec.encode({ ...hello, redirected }));
    } catch (error) {
      this.close(/** @type {Error} */ (error));
    }
  }

  /**
   * End a visit, and look for the room at `next` or else at the other hosts.
   * @param {Visit} visit
   * @param {string} why
   * @param {string | null} [next]
   */
  #moveOn(visit, why, next) {
    if (this.#leaving && visit.welcomed && !next) return this.close();
    this.#hangUp();
    this.#failure = `${visit.host}: ${why}`;
    // If the last host still has the room, any other will redirect to it.
    if (this.status === "playing" || this.status === "paused") {
      this.#untried = this.#session.route.hosts(true);
    }
    if (next && this.#redirects++ < REDIRECTS_MAX) this.#greet(next, true);
    else this.#tryNext();
    if (this.status !== "connecting") this.#become("reconnecting");
  }

  /**
   * @param {Visit} visit
   * @param {Data} data
   */
  #receive(visit, data) {
    visit.quietMs = 0;
    let message;
    try {
      message = this.#session.codec.decode(data);
    } catch (error) {
      return this.close(new ClientError(`${visit.host} sent what cannot be read (${error})`));
    }
    if (!message) return;
    if (message.type === "welcome") {
      if (message.epoch < this.#session.epoch() && !message.rewound) {
        return this.#moveOn(visit, "it has an old copy of the room");
      }
      visit.welcomed = true;
      this.#session.route.host = visit.host;
      this.#silenceMs = Math.max(SILENCE_MS, 3000 / message.scenario.tick_rate);
    }
    this.#session.take(message, typeof data === "string" ? data.length : data.byteLength);
    if (this.#visit === visit) this.#follow(visit, message);
  }

  /**
   * @param {Visit} visit
   * @param {Message} message
   */
  #follow(visit, message) {
    const { route } = this.#session;
    switch (message.type) {
      case "welcome":
        if (this.#leaving) this.send({ type: "leave" });
        return;
      case "snapshot":
        this.#rounds = this.#redirects = this.#searchedMs = 0;
        return this.#become("playing");
      case "frame":
        visit.pausedMs = 0;
        if (this.status === "paused") this.#become("playing");
        return;
      case "paused":
        if (this.status === "playing") this.#become("paused");
        return;
      case "hosts":
        return route.learn(message.urls);
      case "prepare":
        return this.#prepare(visit, message.url);
      case "redirect":
        if (message.url && !route.allows(message.url)) {
          return this.#moveOn(visit, `it redirected to ${message.url}, which is not encrypted`);
        }
        return this.#moveOn(visit, "it does not have the room", message.url);
      case "refused":
        if (message.retry) return this.#moveOn(visit, message.reason);
        return this.close(this.#leaving ? undefined : new Refused(message.code, message.reason));
    }
  }

  /**
   * @param {Visit} visit
   * @param {string} host
   */
  #prepare(visit, host) {
    this.#standby?.socket.end("not needed");
    this.#standby = this.#session.route.allows(host) ? this.#dial(host) : null;
    if (!this.#standby) return;
    const standby = this.#session.codec.encode({ type: "standby" });
    const { socket } = this.#standby;
    socket.send(standby);
    socket.onOpen = () => visit.socket.send(standby);
  }

  #watch() {
    const { route, connectTimeoutMs, reconnectTimeoutMs } = this.#session;
    const searching = this.status === "connecting" || this.status === "reconnecting";
    const limitMs = this.status === "connecting" ? connectTimeoutMs : reconnectTimeoutMs;
    if (searching) this.#searchedMs += BEAT_MS;
    if (searching && this.#searchedMs >= limitMs) {
      const text = `room ${route.room} was not reached in ${limitMs / 1000} s (${this.#failure})`;
      return this.close(new ClientError(text));
    }
    const visit = this.#visit;
    if (!visit) return;
    visit.quietMs += BEAT_MS;
    if (this.status === "paused") visit.pausedMs += BEAT_MS;
    const waitMs = visit.socket.opened ? ANSWER_MS : OPEN_MS * (1 + this.#rounds);
    if (visit.quietMs > (searching ? waitMs : this.#silenceMs)) {
      this.#moveOn(visit, "it does not answer");
    } else if (visit.pausedMs > PAUSED_MS && route.hosts().length > 1) {
      this.#moveOn(visit, "it cannot reach its store");
    }
  }
}
