// One player in one room.

import { rounded } from "./codecs.js";
import { ClientError } from "./errors.js";
import { Feed } from "./feed.js";
import { newNonce, ticketOf } from "./identity.js";
import { Link } from "./link.js";
import { fetchMesh } from "./mesh.js";
import { Inputs, Requests } from "./outbox.js";
import { Route } from "./route.js";
import { Witness } from "./sync.js";

/** @import { Command, Format, Message, Welcome } from "./codecs.js" */
/** @import { News } from "./feed.js" */
/** @import { Status } from "./link.js" */
/** @import { Ticket } from "./identity.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { DigestMessage, HelloCommand, InputCommand } from "./protocol.js" */
/** @import { WebSocketClass } from "./socket.js" */
/** @import { Report, View } from "./sync.js" */

/** @typedef {Omit<InputCommand, "type" | "seq">} Controls */

/**
 * @typedef {object} Options
 * @property {string} [name] The player's name.
 * @property {string | null} [scenario] What the room should play, if this join opens it.
 * @property {string | null} [token] The `token` of an earlier client, to take its seat.
 * @property {Ticket} [ticket] The signed join token, if the host asks for one.
 * @property {boolean} [spectate] Watch without a seat.
 * @property {string} [nonce] What a quick-join's seat is held for. By default, a new one.
 * @property {Format} [format] By default, msgpack.
 * @property {string[]} [hosts] More hosts to try, each as `ws://HOST:PORT`.
 * @property {() => View} [view] What the game shows, for the sync check. By default, the replica.
 * @property {number} [connectTimeoutMs] By default, 10 seconds.
 * @property {number} [reconnectTimeoutMs] By default, 5 minutes.
 * @property {WebSocketClass} [WebSocket] In place of the platform's.
 * @property {typeof fetch} [fetch] The same, for the mesh.
 */

/** A host plays this much of late input at once, so more would only be ignored. */
const LATE_INPUT_S = 1;
const UNCONFIRMED_INPUT_S = 3;
const MESSAGE_BYTES_MAX = 64 * 1024;

export class Client extends Feed {
  /** @type {number | null} Null for a spectator. */
  seat = null;
  /** @type {string | null} What friends type to join, if the lobby opened this room. */
  code = null;
  /** @type {string | null} A secret that resumes this seat. */
  token = null;
  /** @type {string | null} The name of the host that has the room. */
  host = null;
  epoch = 0;
  /** @type {Report | null} The host's latest judgement of what this client shows. */
  report = null;
  stats = { migrations: 0, reconnects: 0, digests: 0, bytes: 0, longestPauseMs: 0 };
  /** @type {Promise<Error | null>} Resolves when the client ends: to the cause, if it failed. */
  closed;

  #options;
  #route;
  #link;
  #nonce;
  #noticed = 0;
  /** @type {Inputs<Required<InputCommand>>} */
  #inputs = new Inputs();
  #requests = new Requests();
  #witness = new Witness();
  /** @type {Promise<Mesh> | null} */
  #mesh = null;
  #frameMs = Number.NaN;
  /** @type {Error | null} */
  #failure = null;

  /**
   * @param {string | URL} url `ws://HOST:PORT/rooms/NAME`
   * @param {Options} options
   */
  constructor(url, options = {}) {
    super(options.format);
    this.#options = options;
    this.#route = new Route(url, options.hosts);
    this.token = options.token ?? null;
    this.#nonce = options.nonce ?? newNonce();
    this.#link = new Link({
      codec: this.codec,
      route: this.#route,
      WebSocket: options.WebSocket ?? globalThis.WebSocket,
      connectTimeoutMs: options.connectTimeoutMs ?? 10_000,
      reconnectTimeoutMs: options.reconnectTimeoutMs ?? 300_000,
      epoch: () => this.epoch,
      hello: () => this.#hello(),
      take: (message, bytes) => this.#take(message, bytes),
      onStatus: (status, error) => this.#onStatus(status, error),
    });
    this.closed = new Promise((resolve) => {
      this.on("status", (status) => status === "closed" && resolve(this.#failure));
    });
  }

  get status() {
    return this.#link.status;
  }

  /** The address of the host that has the room. */
  get url() {
    return this.#route.host;
  }

  /** This client's own player, as the host last had it. */
  get me() {
    return this.seat === null ? undefined : this.room.players.get(this.seat);
  }

  /** Take a seat. It resolves once the room is known. */
  async connect() {
    if (this.status === "idle") this.#link.open();
    if (this.status !== "playing") await this.next("status", (status) => status === "playing");
    return this;
  }

  /** Give up the seat. */
  async leave() {
    this.#link.leave();
    await this.closed;
  }

  /** Hang up. For its grace period, the seat is kept for whoever has `token`. */
  close() {
    this.#link.close();
  }

  /**
   * The next news of this name that `accept` takes. It rejects if the client ends first.
   * @template {keyof News} Name
   * @param {Name} name
   * @param {(news: News[Name]) => unknown} accept
   * @returns {Promise<News[Name]>}
   */
  next(name, accept = () => true) {
    return new Promise((resolve, reject) => {
      this.#checkOpen();
      /** @type {<T>(settle: (value: T) => void, value: T) => void} */
      const finish = (settle, value) => {
        for (const stop of stops) stop();
        settle(value);
      };
      const stops = [
        this.on(name, (news) => accept(news) && finish(resolve, news)),
        this.on("status", (status) => status === "closed" && finish(reject, this.#ending())),
      ];
    });
  }

  /**
   * Send one tick of controls.
   * @param {Controls} controls
   * @returns {boolean} False if it was dropped, because the room has been out of reach too long.
   */
  input(controls = {}) {
    const { pending, nextSeq: seq } = this.#inputs;
    const tick = Math.round(Math.min(this.tickAt(performance.now()), this.room.tick)) || 0;
    const input = rounded({ tick: Math.max(0, tick), ...controls, type: "input", seq });
    const limitS = this.status === "playing" ? UNCONFIRMED_INPUT_S : LATE_INPUT_S;
    if (this.seat === null || pending.length >= limitS * this.scenario.tick_rate) return false;
    this.#inputs.add(input);
    this.#link.send(input);
    return this.status !== "closed";
  }

  /**
   * Send what `controls` gives once per tick, until the client ends.
   * @param {() => Controls | null | undefined} controls With nothing, no input is sent.
   * @returns {() => void} Stops it sooner.
   */
  drive(controls) {
    let dueMs = performance.now();
    /** @type {ReturnType<typeof setTimeout>} */
    let timer;
    const step = () => {
      const tickMs = 1000 / this.scenario.tick_rate;
      // Late ticks are made up, but not those of a tab that slept.
      dueMs = Math.max(dueMs + tickMs, performance.now() - 4 * tickMs);
      timer = setTimeout(step, Math.max(0, dueMs - performance.now()));
      const given = this.seat === null ? null : controls();
      if (given) this.input(given);
    };
    const stop = () => clearTimeout(timer);
    timer = setTimeout(step, 0);
    this.closed.then(stop);
    return stop;
  }

  /**
   * Ask the match to do something. It is carried out once, even across a crash.
   * @param {string} action
   * @param {Record<string, unknown>} args
   * @returns {Promise<any>} The result. It rejects with `Rejected` if the match declines.
   */
  async request(action, args = {}) {
    this.#checkOpen();
    // A copy, since it may be sent again after the caller has changed its own.
    const copy = JSON.parse(JSON.stringify(args));
    const { size } = new Blob([
      this.codec.encode({ type: "request", seq: 2 ** 30, action, args: copy }),
    ]);
    if (size > MESSAGE_BYTES_MAX) {
      throw new RangeError(`the request has ${size} bytes, and a host takes ${MESSAGE_BYTES_MAX}`);
    }
    const result = this.#requests.add(action, copy);
    this.#sendRequests();
    return result;
  }

  /**
   * Send any other message, such as `camera`. It is lost if the room is out of reach.
   * @param {Command} command
   */
  send(command) {
    this.#link.send(command);
  }

  /** The room's navmesh. It is fetched once. */
  async mesh() {
    if (!this.scenario.mesh) await this.next("welcome");
    const { fetch } = this.#options;
    this.#mesh ??= fetchMesh(this.#route.hosts(), this.scenario.mesh, fetch).catch((error) => {
      this.#mesh = null;
      throw error;
    });
    return this.#mesh;
  }

  /** @returns {Promise<HelloCommand>} */
  async #hello() {
    const { name, scenario, spectate } = this.#options;
    const { token, epoch, seq } = this;
    const ticket = token ? null : await ticketOf(this.#options);
    const known = { token, epoch, seq, replied: this.#requests.replied, noticed: this.#noticed };
    return { type: "hello", name, scenario, spectate, ticket, nonce: this.#nonce, ...known };
  }

  /**
   * @param {Message} message
   * @param {number} bytes
   */
  #take(message, bytes) {
    const nowMs = performance.now();
    this.stats.bytes += bytes;
    if (message.type === "frame") {
      this.#inputs.confirm(message.acks[this.seat ?? -1] ?? 0);
      this.stats.longestPauseMs = Math.max(this.stats.longestPauseMs, nowMs - this.#frameMs || 0);
      this.#frameMs = nowMs;
    } else if (message.type === "welcome") {
      this.#resume(message);
    } else if (message.type === "reply") {
      this.#requests.settle(message);
      this.#sendRequests();
    } else if (message.type === "notice") {
      this.#noticed = message.seq;
    } else if (message.type === "digest") {
      this.#answer(message);
    } else if (message.type === "verdict") {
      this.report = /** @type {Report | null} */ (message.report) ?? this.report;
    }
    this.take(message, nowMs);
  }

  /** @param {Welcome} welcome */
  #resume(welcome) {
    if (this.host !== null)
      this.stats[welcome.epoch === this.epoch ? "reconnects" : "migrations"]++;
    this.seat = welcome.seat;
    this.code = welcome.code;
    this.#noticed = welcome.noticed;
    this.token = welcome.token;
    this.host = welcome.host;
    this.epoch = welcome.epoch;
    this.#inputs.resume(welcome);
    this.#requests.resume(welcome);
    for (const input of this.#inputs.pending) this.#link.send(input);
    this.#sendRequests();
  }

  #sendRequests() {
    if (this.#link.seated) for (const request of this.#requests.due()) this.#link.send(request);
  }

  /** @param {DigestMessage} digest */
  #answer(digest) {
    this.stats.digests++;
    try {
      this.#link.send(this.#witness.answer(digest, this.room, this.#options.view?.()));
    } catch (error) {
      console.error("hordehost: the view failed:", error);
    }
  }

  /**
   * @param {Status} status
   * @param {Error} [error]
   */
  #onStatus(status, error) {
    this.#failure = error ?? null;
    if (status === "closed") this.#requests.abandon(this.#ending());
    this.emit("status", status);
  }

  #ending() {
    return this.#failure ?? new ClientError("the client is closed");
  }

  #checkOpen() {
    if (this.status === "closed") throw this.#ending();
  }
}
