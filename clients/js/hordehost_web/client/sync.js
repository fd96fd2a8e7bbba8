// Answers to the host's digests.

/** @import { Digest } from "./codecs.js" */
/** @import { DigestReplyCommand, Position } from "./protocol.js" */
/** @import { Enemy, Room } from "./room.js" */

/**
 * An enemy as the game shows it. One that the game made itself has the id 0.
 * @typedef {{ id: number, kind: string, spawned_at: Position, position: Position }} Shown
 */
/**
 * What the game shows.
 * @typedef {object} View
 * @property {Shown[]} enemies
 * @property {Record<string, number>} [waves] Each spawner's wave counter, if the game has its own.
 * @property {number} [delay] How many seconds behind the stream it draws.
 */
/**
 * @typedef {object} Report
 * @property {Record<string, number>} counts By kind of problem, since the client joined.
 * @property {{ kind: string, subject: number | string, text: string }[]} problems Those that stand.
 * @property {string[]} recent
 */

const VIEW_ENEMIES_MAX = 256;
const SPAWN_SPOT_M = 0.1;

/** @param {Room} room */
export function checksum(room) {
  const codes = new Map(room.scenario.names.map((name, code) => [name, code]));
  /** @type {(sum: number, value: number) => number} */
  const mix = (sum, value) => (Math.imul(sum, 31) + value) | 0;
  let total = 0;
  for (const { id, kind, spawn, position } of room.enemies.values()) {
    const cm = [...spawn.position, ...position].map((metres) => Math.round(metres * 100));
    const mixed = [id, codes.get(kind) ?? 0, ...cm].reduce(mix, 0);
    total = (total + Math.imul(mixed, 2 * id + 1)) | 0;
  }
  return room.scenario.spawners.map((name) => wave(room, name)).reduce(mix, total) >>> 0;
}

/** Compares what the game shows with the replica, and sends detail only where they differ. */
export class SyncCheck {
  /** @type {Set<number>} The ids that differed at the last digest. */
  #suspects = new Set();

  /**
   * @param {Digest} digest
   * @param {Room} room
   * @param {View} [view] By default, the game shows the replica.
   * @returns {DigestReplyCommand}
   */
  answer(digest, room, view) {
    const ours = digest.awaitsMotion ? null : checksum(room);
    /** @type {DigestReplyCommand} */
    const reply = { type: "digest_reply", tick: digest.tick, checksum: ours };
    const waves = Object.fromEntries(room.scenario.spawners.map((it) => [it, wave(room, it)]));
    const suspects = view ? differing(room, view) : [];
    // A difference counts when it shows twice in a row, so one that showed before goes first.
    const firstId = suspects.find((id) => this.#suspects.has(id)) ?? suspects[0] ?? 0;
    this.#suspects = new Set(suspects);
    const shownWaves = { ...waves, ...view?.waves };
    const sameWaves = Object.keys(waves).every((name) => shownWaves[name] === waves[name]);
    if ((ours ?? digest.checksum) === digest.checksum && sameWaves && !suspects.length)
      return reply;
    const enemies = view?.enemies ?? [...room.enemies.values()].map(asShown);
    const range = rangeOf(enemies, firstId);
    return { ...reply, view: { ...range, waves: shownWaves, delay: view?.delay ?? 0 } };
  }
}

/**
 * @param {Room} room
 * @param {string} spawner
 */
function wave(room, spawner) {
  return room.latest("spawner_changed", spawner)?.wave ?? 0;
}

/**
 * @param {Enemy} enemy
 * @returns {Shown}
 */
function asShown({ id, kind, spawn, position }) {
  return { id, kind, spawned_at: spawn.position, position };
}

/**
 * The ids that the host would find fault with, in rising order.
 * @param {Room} room
 * @param {View} view
 */
function differing(room, { enemies, delay = 0 }) {
  const { tolerance, grace } = room.latest("sync_changed") ?? room.scenario.sync;
  const unseen = new Map(room.enemies);
  const ids = [];
  for (const shown of enemies) {
    const enemy = unseen.get(shown.id);
    unseen.delete(shown.id);
    const agrees =
      enemy?.kind === shown.kind &&
      distance(shown.spawned_at, enemy.spawn.position) <= SPAWN_SPOT_M &&
      distance(shown.position, enemy.position) <=
        tolerance + enemy.spawn.speed * Math.min(delay, grace);
    if (!agrees) ids.push(shown.id);
  }
  return [...ids, ...unseen.keys()].sort((a, b) => a - b);
}

/**
 * As many enemies as a view may hold: all, or else those from `firstId` on.
 * @param {Shown[]} all
 * @param {number} firstId
 */
function rangeOf(all, firstId) {
  const first_id = all.length > VIEW_ENEMIES_MAX ? firstId : 0;
  const rest = all.filter(({ id }) => id >= first_id).sort((a, b) => a.id - b.id);
  // Only these keys: a game's own objects may have others, which the host would refuse.
  const enemies = rest.slice(0, VIEW_ENEMIES_MAX).map(({ id, kind, spawned_at, position }) => ({
    id,
    kind,
    spawned_at: [...spawned_at],
    position: [...position],
  }));
  const last = rest.length > enemies.length ? { last_id: enemies[enemies.length - 1].id } : {};
  return { enemies, first_id, ...last };
}

/**
 * @param {Position} a
 * @param {Position} b
 */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}
