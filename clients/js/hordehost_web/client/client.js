// One player in one room.

import { Addresses } from "./addresses.js";
import { Pinger } from "./clock.js";
import { Connector } from "./connector.js";
import { CONNECT_MS, RECONNECT_MS } from "./constants.js";
import { ClientError } from "./errors.js";
import { Feed } from "./feed.js";
import { Floor } from "./floor.js";
import { newNonce, ticketOf } from "./identity.js";
import { LevelLoader } from "./levels.js";
import { LocalPlayer } from "./local-player.js";
import { fetchMesh } from "./mesh.js";
import { Requests } from "./requests.js";
import { Socket } from "./socket.js";
import { SyncCheck } from "./sync.js";

/** @import { Command, Digest, Format, Frame, Message, RoomEvent, Snapshot, Welcome } from "./codecs.js" */
/** @import { News } from "./feed.js" */
/** @import { Status } from "./connector.js" */
/** @import { Ticket } from "./identity.js" */
/** @import { OnLevel } from "./levels.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { Controls } from "./local-player.js" */
/** @import { HelloCommand, PausedMessage, Position } from "./protocol.js" */
/** @import { WebSocketClass } from "./socket.js" */
/** @import { Report, View } from "./sync.js" */

/**
 * @typedef {object} Options
 * @property {string} [name] The player's name.
 * @property {string | null} [scenario] What the room should play, if this join opens it.
 * @property {Record<string, unknown> | null} [options] Values for the scenario's `options`. A room
 *   is opened with them, and one that is open must have them.
 * @property {boolean} [bot] Tell the rules that no person plays this client.
 * @property {string | null} [save] A save token, for the old seat. `Lobby.resume` passes it on.
 * @property {string | null} [token] The `token` of an earlier client, to take its seat.
 * @property {Ticket} [ticket] The signed join token, if the host asks for one.
 * @property {boolean} [spectate] Watch without a seat.
 * @property {string} [nonce] What a quick-join's seat is held for. By default, a new one.
 * @property {string | null} [code] What a private room asks for. A `Lobby` passes it on.
 * @property {OnLevel} [onLevel] Loads each level, the first included. The room waits for it.
 * @property {boolean} [predict] False leaves the mesh unfetched, and the player unpredicted.
 * @property {Format} [format] By default, msgpack.
 * @property {boolean} [exact] Ask for the exact stream, in place of a view.
 * @property {"auto" | "websocket"} [transport] With `auto`, Node uses datagrams where they pass.
 * @property {string[]} [hosts] More hosts to try, each as `ws://HOST:PORT`.
 * @property {() => View} [view] What the game shows, for the sync check. By default, the replica.
 * @property {number} [connectTimeoutMs] By default, 10 seconds.
 * @property {number} [reconnectTimeoutMs] By default, 5 minutes.
 * @property {WebSocketClass} [WebSocket] In place of the platform's.
 * @property {typeof fetch} [fetch] The same, for the mesh.
 * @property {typeof Socket} [Socket] The entry for Node gives one that has a lane.
 */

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
  /** @type {string | null} This player's save token, once the match has been suspended. */
  save = null;
  /** @type {PausedMessage | null} While a resumed match is `waiting` for some of its seats. */
  gathering = null;
  /** @type {Report | null} The host's latest judgement of what this client shows. */
  report = null;
  stats = { migrations: 0, reconnects: 0, digests: 0, bytes: 0, longestPauseMs: 0 };
  /** @type {Promise<Error | null>} Resolves when the client ends: to the cause, if it failed. */
  closed;

  #options;
  #addresses;
  #connector;
  #nonce;
  #noticed = 0;
  /** @type {RoomEvent[] | null} The events before the first snapshot, or null once it has come. */
  #early = [];
  /** @type {RoomEvent[]} The `custom` ones. They wait a frame, for listeners that are added late. */
  #greetings = [];
  #localPlayer = new LocalPlayer(this.room);
  #pinger = new Pinger();
  #requests = new Requests();
  #syncCheck = new SyncCheck();
  #levels = new LevelLoader(this.room, () => this.#reportLoaded());
  /** @type {{ hash: string, fetched: Promise<Mesh> } | null} */
  #mesh = null;
  #ended = new AbortController();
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
    this.#addresses = new Addresses(url, options.hosts);
    this.token = options.token ?? null;
    this.#nonce = options.nonce ?? newNonce();
    if (options.onLevel) this.onLevel(options.onLevel);
    this.#connector = new Connector({
      ...socketsFor(options),
      codec: this.codec,
      addresses: this.#addresses,
      WebSocket: options.WebSocket ?? globalThis.WebSocket,
      connectTimeoutMs: options.connectTimeoutMs ?? CONNECT_MS,
      reconnectTimeoutMs: options.reconnectTimeoutMs ?? RECONNECT_MS,
      epoch: () => this.epoch,
      hello: () => this.#hello(),
      take: (message) => this.take(message, performance.now()),
      count: (bytes) => {
        this.stats.bytes += bytes;
      },
      onStatus: (status, error) => this.#onStatus(status, error),
    });
    this.closed = new Promise((resolve) => {
      this.on("status", (status) => status === "closed" && resolve(this.#failure));
    });
  }

  get status() {
    return this.#connector.status;
  }

  /** What carries its messages just now. */
  get transport() {
    return this.#connector.transport;
  }

  /** The address of the host that has the room. */
  get url() {
    return this.#addresses.host;
  }

  /** This client's own player, as the host last had it. */
  get me() {
    return this.seat === null ? undefined : this.room.players.get(this.seat);
  }

  /** Whether `input` would send now. Not during a travel, nor while too many inputs are on their way. */
  get ready() {
    return this.status !== "closed" && !this.gathering && this.#localPlayer.ready;
  }

  /** Whether an enemy's grab moves the player. With poses, keep yours where `scene` has it. */
  get isDragged() {
    return this.#localPlayer.drag.isOn;
  }

  /** The least of the latest round trips, or null before the first. */
  get roundTripMs() {
    return this.#pinger.roundTripMs;
  }

  /** Take a seat. It resolves once the room is known. */
  async connect() {
    if (this.status === "idle") this.#connector.open();
    if (this.status !== "playing") await this.next("status", (status) => status === "playing");
    return this;
  }

  /** Give up the seat. */
  async leave() {
    this.#connector.leave();
    await this.closed;
  }

  /** Hang up. For its grace period, the seat is kept for whoever has `token`. */
  close() {
    this.#connector.close();
  }

  /**
   * The next event or message of this name that `accept` takes. Rejects if the client ends first.
   * @template {keyof News} Name
   * @param {Name} name
   * @param {(payload: News[Name]) => unknown} accept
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
        this.on(name, (payload) => accept(payload) && finish(resolve, payload)),
        this.on("status", (status) => status === "closed" && finish(reject, this.#ending())),
      ];
    });
  }

  /**
   * Send one tick of controls. With `players.movement: poses`, they have the player's `position`.
   * @param {Controls} controls
   * @returns {boolean} False if they were dropped, because the client was not `ready`.
   */
  input(controls = {}) {
    const control = this.#localPlayer.control(controls);
    if (!this.ready) return false;
    this.#localPlayer.play(control);
    this.#connector.send(control);
    return true;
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
      // Late ticks are made up, but not those of a tab that slept.
      dueMs = Math.max(dueMs + this.#tickMs, performance.now() - 4 * this.#tickMs);
      timer = setTimeout(step, Math.max(0, dueMs - performance.now()));
      const given = this.ready && controls();
      if (given) this.input(given);
    };
    const stop = () => clearTimeout(timer);
    timer = setTimeout(step, 0);
    this.closed.then(stop);
    return stop;
  }

  /**
   * Report a shot that the game judged itself. It is lost if the room is out of reach.
   * @param {number[]} hits An enemy's id for each pellet that hit it.
   */
  claim(hits) {
    const { predictor, onScreen } = this.#localPlayer;
    this.#connector.send({ type: "claim", hits, after: predictor.window.nextSeq - 1, ...onScreen });
  }

  /**
   * Where the player will be after the inputs so far and, if given, this next one. A shot leaves
   * from there. Without prediction, it is where the host last had the player.
   * @param {Controls} [next]
   * @returns {Position | undefined}
   */
  predict(next) {
    const { predictor } = this.#localPlayer;
    const body = next ? predictor.after(this.#localPlayer.control(next)) : predictor.predicted;
    return body && !this.me?.grab ? [body.x, body.y, body.z] : this.me?.position;
  }

  /**
   * What to draw at `nowMs`: the others a little in the past, and this player as predicted.
   * @param {number} nowMs On the clock of `performance.now()`.
   */
  scene(nowMs = performance.now()) {
    return this.#localPlayer.addTo(super.scene(nowMs), nowMs);
  }

  /**
   * The tick that the host is playing at `nowMs`, with a fraction.
   * @param {number} nowMs
   */
  hostTick(nowMs = performance.now()) {
    return this.ticksIn(this.clock.soonest(nowMs) + (this.roundTripMs ?? 0) / 2) || 0;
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
    this.#connector.send(command);
  }

  /**
   * Load each level from now on, as the option `onLevel` does.
   * @param {OnLevel} load
   * @returns {() => void} Stops it.
   */
  onLevel(load) {
    this.#levels.callbacks.add(load);
    return () => void this.#levels.callbacks.delete(load);
  }

  /** The navmesh of the level that the room is in. It is fetched once. */
  async mesh() {
    if (this.#early) await this.next("snapshot");
    const [hash, hosts, { signal }] = [this.scenario.mesh, this.#addresses.hosts(), this.#ended];
    if (this.#mesh?.hash !== hash) {
      const fetched = fetchMesh(hosts, hash, signal, this.#options.fetch).catch((error) => {
        if (this.#mesh?.hash === hash) this.#mesh = null;
        throw error;
      });
      this.#mesh = { hash, fetched };
    }
    return this.#mesh.fetched;
  }

  /** @returns {Promise<HelloCommand>} */
  async #hello() {
    const { name, scenario, spectate, code, bot, options, save } = this.#options;
    const { token, epoch, seq } = this;
    const ticket = token ? null : await ticketOf(this.#options);
    const known = { token, epoch, seq, replied: this.#requests.replied, noticed: this.#noticed };
    const wanted = { scenario, spectate, code, bot, options, save: token ? null : save };
    return { type: "hello", name, ticket, nonce: this.#nonce, ...wanted, ...known };
  }

  get #tickMs() {
    return 1000 / this.scenario.tick_rate;
  }

  /**
   * @protected
   * @param {Message} message
   * @param {number} nowMs
   */
  take(message, nowMs) {
    if (message.type === "welcome")
      message.rewound ||= this.room.tick > (message.kept_tick ?? Infinity);
    if (message.type === "frame" && this.#early) {
      // The snapshot will have their effects, so they are neither applied nor announced by name.
      this.#early = this.#early.concat(message.events);
      this.seq = message.seq;
      return;
    }
    if (message.type === "frame" || message.type === "motion") {
      for (const greeting of this.#greetings.splice(0)) this.emit("custom", greeting);
    }
    super.take(message, nowMs);
  }

  /**
   * @protected
   * @param {Message} message
   * @param {number} nowMs
   */
  apply(message, nowMs) {
    super.apply(message, nowMs);
    switch (message.type) {
      case "frame":
        return message.changes ? undefined : this.#takeFrame(message, nowMs);
      case "motion":
        return message.frame ? this.#takeFrame(message.frame, nowMs) : undefined;
      case "snapshot":
        this.#announceEarly();
        this.#levels.follow(this.#startPredicting());
        return this.#follow(message);
      case "welcome":
        return this.#resume(message);
      case "reply":
        this.#requests.settle(message);
        return this.#sendRequests();
      case "notice":
        this.#noticed = message.seq;
        return;
      case "paused":
        this.gathering = message.waiting?.length ? message : null;
        return;
      case "refused":
        return message.save ? this.#keepSave(message.save) : undefined;
      case "pong":
        return this.#pinger.note(nowMs - message.sent);
      case "digest":
        return this.#answer(message);
      case "verdict":
        this.report = /** @type {Report | null} */ (message.report) ?? this.report;
    }
  }

  /** @param {Frame} frame @param {number} nowMs */
  #takeFrame(frame, nowMs) {
    this.stats.longestPauseMs = Math.max(this.stats.longestPauseMs, nowMs - this.#frameMs || 0);
    this.#frameMs = nowMs;
    this.gathering = null;
    this.#follow(frame);
  }

  /** @param {string} save */
  #keepSave(save) {
    this.save = save;
    this.emit("saved", save);
  }

  #announceEarly() {
    for (const event of this.#early ?? []) {
      this.emit("event", event);
      if (event.event === "custom") this.#greetings.push(event);
    }
    this.#early = null;
  }

  /** @param {Frame | Snapshot} message */
  #follow(message) {
    const placed = this.#localPlayer.follow(message);
    if (placed) this.emit("placed", placed);
  }

  /** @param {Welcome} welcome */
  #resume(welcome) {
    if (this.host) this.stats[welcome.epoch === this.epoch ? "reconnects" : "migrations"]++;
    this.seat = welcome.seat;
    this.code = welcome.code;
    this.token = welcome.token;
    this.host = welcome.host;
    this.epoch = welcome.epoch;
    this.#noticed = welcome.noticed;
    this.#localPlayer.resume(welcome);
    this.#requests.resume(welcome);
    for (const control of this.#localPlayer.predictor.window.pending) this.#connector.send(control);
    this.#sendRequests();
    this.#pinger.start(() => this.send({ type: "ping", sent: performance.now() }), this.#tickMs);
  }

  /** If the mesh cannot be had, the next snapshot tries again. */
  async #startPredicting() {
    const { players, cuts } = this.scenario;
    const { predict = true } = this.#options;
    if (!predict || this.seat === null || players.movement === "poses") return;
    await this.#localPlayer.predictor
      .predictOn(async () => new Floor(await this.mesh(), cuts))
      .catch((error) => {
        if (this.status !== "closed") console.warn("hordehost: playing without prediction:", error);
      });
  }

  #reportLoaded() {
    const { visit, travel } = this.room;
    if (!travel.waiting.includes(this.seat ?? -1)) return;
    // It fails only if the client ends, which `closed` reports.
    this.request("loaded", { visit }).catch(() => {});
  }

  #sendRequests() {
    if (this.#connector.seated)
      for (const request of this.#requests.due()) this.#connector.send(request);
  }

  /** @param {Digest} digest */
  #answer(digest) {
    this.stats.digests++;
    try {
      this.#connector.send(this.#syncCheck.answer(digest, this.room, this.#options.view?.()));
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
    if (status === "closed") {
      this.#pinger.stop();
      this.#levels.stop();
      this.#ended.abort();
      this.#requests.abandon(this.#ending());
    }
    this.emit("status", status);
  }

  #ending() {
    return this.#failure ?? new ClientError("the client is closed");
  }

  #checkOpen() {
    if (this.status === "closed") throw this.#ending();
  }
}

/**
 * The kind of socket to open, and what to ask of the host in its URL.
 * @param {Options} options
 */
function socketsFor({ format, exact, transport = "auto", Socket: Given = Socket }) {
  if (transport !== "auto" && transport !== "websocket") {
    throw new TypeError(`there is no transport "${transport}"; choose from auto, websocket`);
  }
  if (format === "json") return { Socket, query: "" };
  const Chosen = transport === "auto" ? Given : Socket;
  const wanted = [Chosen.hasLane && "lane=1", !exact && "view=1"].filter(Boolean);
  return { Socket: Chosen, query: wanted.length ? `?${wanted.join("&")}` : "" };
}
