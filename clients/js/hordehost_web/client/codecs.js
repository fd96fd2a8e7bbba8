// The two wire formats. Both give messages and events by name, in metres, degrees and text.

import { ExtrapolatedTable } from "./motion.js";
import { pack, unpack } from "./msgpack.js";
import { EVENTS, FROM_CLIENT, FROM_HOST } from "./protocol.js";
import { family } from "./shapes.js";
import { Table } from "./table.js";

/** @import { ClientMessages, Facts, HostMessages, Position } from "./protocol.js" */
/** @import { Named, Shape } from "./shapes.js" */

/** @typedef {"msgpack" | "json"} Format */
/** @typedef {string | ArrayBuffer | Uint8Array} Data A websocket message. */

/**
 * An event's place in the room's stream.
 * @typedef {object} Stamp
 * @property {number} seq From 1, with no gaps.
 * @property {number} tick
 * @property {number} t The tick in seconds.
 */
/** @typedef {{ [Name in keyof Facts]: Facts[Name] & Stamp }} Events Each event, by its name. */
/** @typedef {Events[keyof Events]} RoomEvent */
/** @typedef {Facts[keyof Facts]} Fact An event without its place in the stream. */

/**
 * The rules of a room. Its blocks have the fields of the scenario reference.
 * @typedef {{ name: string, tick_rate: number, seats: number, mesh: string, names: string[],
 *   spawners: string[], [block: string]: any }
 *   & Record<"kinds" | "posts" | "spawn_points" | "turrets" | "doors" | "objects",
 *   Record<string, any>>} Scenario
 */

/** @typedef {{ position: Position, facing: number, health: number, state: any }} JsonBody */
/**
 * State comes as the table in msgpack, as lists of bodies in JSON, or not at all.
 * @typedef {object} State
 * @property {Table} [table]
 * @property {Array<JsonBody & { seat: number }>} [players]
 * @property {Array<JsonBody & { id: number }>} [enemies]
 */
/**
 * In a view, a frame has `changes` and is only the start of its tick, which a motion ends.
 * @typedef {Omit<HostMessages["frame"], "events" | "cells" | "motion"> & State
 *   & { events: RoomEvent[], changes?: { entered: number[], left: number[] } }} Frame
 */
/**
 * Unless it is late, it has the tick's `frame`, with the events since the last such one.
 * @typedef {HostMessages["motion"] & { table: Table, frame: Frame | null }} Motion
 */
/**
 * While `awaitsMotion`, the replica cannot have its checksum.
 * @typedef {HostMessages["digest"] & { awaitsMotion?: boolean }} Digest
 */
/**
 * @typedef {Omit<HostMessages["snapshot"], "acks" | "facts" | "spawns" | "table"> & State
 *   & { facts: Fact[], spawns: Facts["spawned"][] }} Snapshot
 */
/** @typedef {Omit<HostMessages["welcome"], "scenario"> & { scenario: Scenario }} Welcome */
/**
 * @typedef {Omit<HostMessages, "frame" | "motion" | "digest" | "snapshot" | "welcome">
 *   & { frame: Frame, motion: Motion, digest: Digest, snapshot: Snapshot, welcome: Welcome }
 * } Messages
 */
/** @typedef {Messages[keyof Messages]} Message */
/** @typedef {ClientMessages[keyof ClientMessages]} Command */

/**
 * @typedef {object} Codec One stream's two directions. Messages must be decoded in order.
 * @property {string} subprotocol
 * @property {(command: Command) => string | Uint8Array<ArrayBuffer>} encode
 * @property {(data: Data) => Message | null} decode Null for what this version does not know.
 */

const COMMANDS = family(FROM_CLIENT, "type");
const MESSAGES = family(FROM_HOST, "type");
const FACTS = family(EVENTS, "event");
const SPAWNED = /** @type {Shape} */ (FACTS.get("spawned"));

/**
 * @param {Format} format
 * @returns {Codec}
 */
export function codecFor(format) {
  if (format === "msgpack") return new MsgpackCodec();
  if (format === "json") return new JsonCodec();
  throw new TypeError(`there is no format "${format}"; choose from msgpack, json`);
}

/**
 * A command as the host will have it: with its defaults, and rounded as it travels.
 * @template {Command} T
 * @param {T} command
 * @returns {Required<T>}
 */
export function rounded(command) {
  const shape = shapeOf(command);
  return shape.read(shape.write(command), []);
}

/**
 * A socket's first message ends before its last defaults, since a host refuses fields that are
 * newer than it is.
 * @param {Command} command
 */
function rowOf(command) {
  const shape = shapeOf(command);
  const isFirst = shape.fields.some(({ name }) => name === "ticket");
  return isFirst ? shape.shortened(shape.write(command)) : shape.write(command);
}

/** @param {Command} command */
function shapeOf({ type }) {
  const shape = COMMANDS.get(type);
  if (!shape) throw new TypeError(`a client has no message "${type}"`);
  return shape;
}

class MsgpackCodec {
  subprotocol = "hordehost.v1.msgpack";
  /** @type {Pick<Scenario, "names" | "tick_rate" | "seats">} */
  #scenario = { names: [], tick_rate: 1, seats: 0 };
  #seat = 0;
  #table = new Table();
  /** @type {number[]} */
  #acks = [];
  /** Of the latest snapshot, or frame of the exact stream. */
  #exactTick = 0;
  /** @type {ExtrapolatedTable | null} */
  #extrapolated = null;
  /** @type {{ seq: number, events: RoomEvent[] }} What a view's frames have had since a motion. */
  #begun = { seq: 0, events: [] };

  get #view() {
    this.#extrapolated ??= new ExtrapolatedTable(
      this.#table,
      this.#exactTick,
      this.#scenario.seats,
    );
    return this.#extrapolated;
  }

  /** @param {Command} command */
  encode(command) {
    return pack(rowOf(command));
  }

  /** @param {Data} data */
  decode(data) {
    if (typeof data === "string") throw new TypeError("a msgpack message is bytes, not text");
    const row = unpack(data instanceof Uint8Array ? data : new Uint8Array(data));
    const message = MESSAGES.get(row[0])?.read(row, this.#scenario.names) ?? null;
    if (message?.type === "frame") return this.#frame(message);
    if (message?.type === "snapshot") return this.#snapshot(message);
    if (message?.type === "motion") return this.#motion(message);
    if (message?.type === "digest" && message.tick !== this.#exactTick) {
      message.awaitsMotion = !this.#view.isComplete(message.tick);
    }
    if (message?.type === "welcome")
      [this.#scenario, this.#seat] = [message.scenario, message.seat];
    return message;
  }

  /** @param {HostMessages["frame"]} frame */
  #frame({ cells, motion, ...frame }) {
    const { tick, seq, events } = frame;
    const t = Math.round((tick / this.#scenario.tick_rate) * 1e4) / 1e4;
    const first = seq - events.length + 1;
    frame.events = this.#named(events, (index) => ({ seq: first + index, tick, t }));
    if (!cells) return frame;
    if (!motion) return this.#begin(frame, cells);
    this.#exactTick = tick;
    this.#table.advance(cells, motion);
    this.#acks = frame.acks.map((change, seat) => this.#acks[seat] + change);
    return { ...frame, acks: [...this.#acks], table: this.#table };
  }

  /**
   * @param {Omit<Frame, "events"> & { events: any[] }} frame
   * @param {Uint8Array} cells
   * @returns {Frame}
   */
  #begin(frame, cells) {
    const { gone, come } = this.#view.write(frame.tick, cells);
    const told = new Set();
    for (const it of frame.events) {
      if (it.event === "spawned" || it.event === "despawned") told.add(it.id);
    }
    const [left, entered] = [gone, come].map((ids) => ids.filter((id) => !told.has(id)));
    this.#begun = { seq: frame.seq, events: this.#begun.events.concat(frame.events) };
    return { ...frame, table: this.#table, changes: { entered, left } };
  }

  /**
   * @param {HostMessages["motion"]} motion
   * @returns {Motion}
   */
  #motion(motion) {
    const [{ tick, ack, x, y, z }, table, begun] = [motion, this.#table, this.#begun];
    if (!this.#view.correct(tick, motion.corrections)) return { ...motion, table, frame: null };
    this.#view.placeOwn(this.#seat, [x, y, z]);
    this.#acks = this.#acks.with(this.#seat, ack);
    this.#begun = { seq: begun.seq, events: [] };
    return { ...motion, table, frame: { type: "frame", tick, ...begun, acks: this.#acks, table } };
  }

  /** @param {HostMessages["snapshot"]} snapshot */
  #snapshot({ acks, ...snapshot }) {
    [this.#acks, this.#exactTick, this.#extrapolated] = [acks, snapshot.tick, null];
    this.#begun = { seq: snapshot.seq, events: [] };
    this.#table.load(snapshot.table);
    return {
      ...snapshot,
      facts: this.#named(snapshot.facts, () => ({})),
      spawns: snapshot.spawns.map((row) => SPAWNED.read(row, this.#scenario.names, {}, 0)),
      table: this.#table,
    };
  }

  /**
   * @param {any[][]} rows
   * @param {(index: number) => Named} stamp
   */
  #named(rows, stamp) {
    const { names } = this.#scenario;
    return rows.map((row, at) => FACTS.get(row[0])?.read(row, names, stamp(at))).filter(Boolean);
  }
}

class JsonCodec {
  subprotocol = "hordehost.v1.json";

  /** @param {Command} command */
  encode(command) {
    const sent = Object.entries(rounded(command)).slice(0, rowOf(command).length);
    // Hosts refuse half a character, as cutting a name short can leave. msgpack mends it likewise.
    return JSON.stringify(Object.fromEntries(sent), (_, value) =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
    );
  }

  /** @param {Data} data */
  decode(data) {
    const message = JSON.parse(typeof data === "string" ? data : new TextDecoder().decode(data));
    if (message.type === "snapshot") {
      for (const spawn of message.spawns) spawn.event = "spawned";
    }
    return MESSAGES.has(message.type) ? message : null;
  }
}
