// The replica: a room as of the latest tick.

import { RoomObjects } from "./objects.js";
import { ENEMY_STATES, PLAYER_STATES } from "./protocol.js";
import { ANGLE_STEPS } from "./shapes.js";
import { COLUMNS, ENEMY_FACING_STEPS, FACING, HEALTH, ID, STATE, X } from "./table.js";

/** @import { Fact, Scenario, Snapshot, JsonBody, State } from "./codecs.js" */
/** @import { EnemyState, Facts, PlayerState, Position } from "./protocol.js" */

/** @typedef {Extract<keyof Facts, `${string}_changed`>} LatestName Events whose latest is kept. */

/** @type {Facts["travel_changed"]} */
const NO_TRAVEL = {
  event: "travel_changed",
  phase: "playing",
  level: "",
  waiting: [],
  ends_tick: null,
};
const NO_SCENARIO = {
  ...{ name: "", tick_rate: 20, seats: 0, mesh: "", names: [], spawners: [] },
  ...{ kinds: {}, posts: {}, spawn_points: {}, turrets: {}, doors: {}, objects: {}, players: {} },
};

/** @template {string} StateName */
class Body {
  x = 0;
  y = 0;
  z = 0;
  /** In degrees: 0 faces +z, and 90 faces +x. */
  facing = 0;
  health = 0;
  /** @type {Map<string, any>} The properties that the game's rules have given it. */
  props = new Map();
  /** @type {Map<string, Facts["player_status" | "enemy_status"]>} Its statuses, by name. */
  statuses = new Map();

  /** @param {StateName} state */
  constructor(state) {
    this.state = state;
  }

  /** @returns {Position} */
  get position() {
    return [this.x, this.y, this.z];
  }
}

/** @extends {Body<PlayerState>} */
export class Player extends Body {
  /** @type {Facts["grabbed"] | null} While an enemy holds them. */
  grab = null;

  /** @param {Facts["player_joined"]} joined */
  constructor({ seat, name }) {
    super("alive");
    this.seat = seat;
    this.name = name;
  }
}

/** @extends {Body<EnemyState>} */
export class Enemy extends Body {
  /** @type {Facts["telegraphed"] | null} The warning of the attack that it is about to make. */
  telegraph = null;
  shield = 0;
  /** @type {Facts["slowed"] | null} */
  slowed = null;
  /** @type {Facts["burning"] | null} */
  burning = null;

  /** @param {Facts["spawned"]} spawn */
  constructor(spawn) {
    super("entering");
    this.id = spawn.id;
    this.kind = spawn.kind;
    this.spawn = spawn;
    this.health = spawn.health;
    [this.x, this.y, this.z] = spawn.start;
  }

  /** Whether its entrance is over. */
  get arrived() {
    return this.state !== "entering";
  }
}

export class Room {
  tick = 0;
  /** @type {Scenario} As of the level that the room is in. */
  scenario = NO_SCENARIO;
  /** @type {Map<string, any>} The properties that the game's rules have given the room. */
  props = new Map();
  /** @type {Map<number, Player>} By seat. */
  players = new Map();
  /** @type {Map<number, Enemy>} Those that the view shows, by id, in rising order. */
  enemies = new Map();
  /** @type {Map<number, Enemy>} The same, with those that it hides. */
  #inPlay = new Map();
  /** @type {Map<number, Facts["projectile_launched"]>} Those in flight, by id. */
  projectiles = new Map();
  /** By id. */
  objects = new RoomObjects();
  /** @type {Map<number, Facts["lure_placed"]>} Those that last, by id. */
  lures = new Map();
  /** @type {Map<number, Facts["telegraphed"]>} Those that show, by id: the rules' own too. */
  telegraphs = new Map();
  /** @type {number[]} By seat: it rises whenever the body is put somewhere, as by a respawn. */
  teleports = [];
  /** @type {number[]} */
  #placements = [];
  /** @type {Set<Facts["slowed" | "burning"]>} Effects that no event will end. */
  #timed = new Set();
  /** @type {Map<string, Map<string | number, any>>} */
  #latest = new Map();
  /** @type {Scenario} */
  #welcomed = NO_SCENARIO;

  /** How many times the room has travelled. */
  get visit() {
    return this.latest("level_changed")?.visit ?? 0;
  }

  /** It differs for each stay in a level, even across a rewind. */
  get levelId() {
    return `${this.visit}/${this.scenario.mesh}`;
  }

  /** The latest `travel_changed`. */
  get travel() {
    return this.latest("travel_changed") ?? NO_TRAVEL;
  }

  /** @returns {Record<string, any>} Those that the room was created with. */
  get options() {
    return this.latest("options_changed")?.options ?? {};
  }

  /**
   * Whether travel keeps a seat out of play, so that its controls do nothing.
   * @param {number} seat
   */
  isHeld(seat) {
    const { phase, waiting } = this.travel;
    return phase !== "playing" || waiting.includes(seat);
  }

  /**
   * Whether a bot plays a seat, even as a stand-in.
   * @param {number} seat
   */
  isBot(seat) {
    const { teammates = [], stand_ins = [], clients = [] } = this.latest("bots_changed") ?? {};
    return [...teammates, ...stand_ins, ...clients].includes(seat);
  }

  /** @param {Scenario} scenario That of a `welcome`. */
  welcome(scenario) {
    this.#welcomed = scenario;
    this.#enterLevel();
  }

  /** The leader's seat. */
  get leader() {
    const seat = this.latest("leader_changed")?.seat;
    return seat !== undefined && this.players.has(seat) ? seat : null;
  }

  /**
   * The last event of this name, for the spawner, door or seat `subject` if it is about one.
   * @template {LatestName} Name
   * @param {Name} name
   * @param {string | number} [subject]
   * @returns {Facts[Name] | undefined}
   */
  latest(name, subject = "") {
    return this.#latest.get(name)?.get(subject);
  }

  /**
   * The last event of this name for each spawner, door or seat.
   * @template {LatestName} Name
   * @param {Name} name
   * @returns {Facts[Name][]}
   */
  every(name) {
    return [...(this.#latest.get(name)?.values() ?? [])];
  }

  /**
   * Start over from a snapshot.
   * @param {Snapshot} snapshot
   */
  restore(snapshot) {
    const { players, enemies, projectiles, props } = this;
    for (const known of [players, enemies, projectiles, props, this.#latest, this.#timed]) {
      known.clear();
    }
    this.#inPlay.clear();
    this.objects.clear();
    this.lures.clear();
    this.telegraphs.clear();
    this.#enterLevel();
    for (const spawn of [...snapshot.spawns].sort((a, b) => a.id - b.id)) this.apply(spawn);
    for (const fact of snapshot.facts) this.apply(fact);
    this.move(snapshot);
  }

  /** @param {Fact} fact */
  apply(fact) {
    switch (fact.event) {
      case "spawned": {
        const enemy = new Enemy(fact);
        this.#inPlay.set(fact.id, enemy);
        return void this.enemies.set(fact.id, enemy);
      }
      case "despawned":
        this.#inPlay.delete(fact.id);
        return void this.enemies.delete(fact.id);
      case "telegraphed":
        this.telegraphs.set(fact.id, fact);
        return this.#amend(fact.id, { telegraph: fact });
      case "telegraph_ended":
        this.telegraphs.delete(fact.id);
        return this.#amend(fact.id, { telegraph: null });
      case "transformed":
        return transform(this.#inPlay.get(fact.id), fact);
      case "grabbed":
        return void Object.assign(this.players.get(fact.seat) ?? {}, { grab: fact });
      case "released":
        return void Object.assign(this.players.get(fact.seat) ?? {}, { grab: null });
      case "shielded":
        return this.#amend(fact.id, { shield: fact.shield });
      case "slowed":
      case "burning":
        this.#timed.add(fact);
        return this.#amend(fact.id, { [fact.event]: fact });
      case "player_status":
        return setStatus(this.players.get(fact.seat), fact);
      case "enemy_status":
        return setStatus(this.#inPlay.get(fact.id), fact);
      case "enemy_died":
        this.#amend(fact.id, { shield: 0 });
        return this.#inPlay.get(fact.id)?.statuses.clear();
      case "projectile_launched":
        return void this.projectiles.set(fact.id, fact);
      case "projectile_ended":
        return void this.projectiles.delete(fact.id);
      case "lure_placed":
        return void this.lures.set(fact.id, fact);
      case "lure_ended":
        return void this.lures.delete(fact.id);
      case "player_joined":
        return void this.players.set(fact.seat, new Player(fact));
      case "player_left":
        for (const subjects of this.#latest.values()) subjects.delete(fact.seat);
        return void this.players.delete(fact.seat);
      case "room_property":
        return setProperty(this, fact);
      case "player_property":
        return setProperty(this.players.get(fact.seat), fact);
      case "enemy_property":
        return setProperty(this.#inPlay.get(fact.id), fact);
      case "movement_changed":
        this.#noteMovement(fact);
        return this.#remember(fact);
      case "level_changed":
        this.#remember(fact);
        return this.#enterLevel();
      default:
        this.objects.apply(fact);
        if (fact.event.endsWith("_changed")) this.#remember(fact);
    }
  }

  /**
   * Take the state of a frame or snapshot.
   * @param {State & { tick: number }} state
   * @returns {boolean} Whether it had any.
   */
  move({ tick, table, players, enemies }) {
    if (table) {
      this.#readTable(table.cells);
    } else if (players && enemies) {
      for (const each of players) readJsonBody(this.players.get(each.seat), each);
      for (const each of enemies) readJsonBody(this.enemies.get(each.id), each);
    } else {
      return false;
    }
    this.tick = tick;
    this.#expire();
    return true;
  }

  #enterLevel() {
    this.scenario = { ...this.#welcomed, ...this.latest("level_changed")?.scenario };
  }

  /** @param {Facts["movement_changed"]} movement */
  #noteMovement({ seat, reason, placement }) {
    // A snapshot gives no reason, so any placement that was not heard of may be a teleport.
    const isUnheard = reason === "none" && placement !== this.#placements[seat];
    if (reason === "respawn" || reason === "teleport" || isUnheard) {
      this.teleports[seat] = (this.teleports[seat] ?? 0) + 1;
    }
    this.#placements[seat] = placement;
  }

  #expire() {
    for (const effect of this.#timed) {
      if (effect.ends_tick > this.tick) continue;
      this.#timed.delete(effect);
      const enemy = this.#inPlay.get(effect.id);
      if (enemy?.[effect.event] === effect) enemy[effect.event] = null;
    }
  }

  /** @param {Int32Array} cells */
  #readTable(cells) {
    for (const player of this.players.values()) {
      readRow(player, cells, player.seat * COLUMNS, PLAYER_STATES, ANGLE_STEPS);
    }
    const first = this.scenario.seats * COLUMNS;
    let [rows, shown] = [0, 0];
    for (let row = first; row < cells.length; row += COLUMNS) {
      const id = cells[row + ID];
      if (!id) continue;
      let enemy = this.enemies.get(id);
      if (enemy) shown++;
      else enemy = this.#inPlay.get(id);
      if (!enemy) continue;
      rows++;
      readRow(enemy, cells, row, ENEMY_STATES, ENEMY_FACING_STEPS);
    }
    if (rows === shown && shown === this.enemies.size) return;
    const ids = new Set();
    for (let row = first; row < cells.length; row += COLUMNS) ids.add(cells[row + ID]);
    this.enemies.clear();
    for (const [id, enemy] of this.#inPlay) if (ids.has(id)) this.enemies.set(id, enemy);
  }

  /**
   * @param {number} id
   * @param {Partial<Enemy>} changes
   */
  #amend(id, changes) {
    Object.assign(this.#inPlay.get(id) ?? {}, changes);
  }

  /** @param {{ event: string, spawner?: string, door?: string, seat?: number | null }} fact */
  #remember(fact) {
    const subjects = this.#latest.get(fact.event) ?? new Map();
    const seat = fact.event === "leader_changed" ? undefined : fact.seat;
    this.#latest.set(fact.event, subjects.set(fact.spawner ?? fact.door ?? seat ?? "", fact));
  }
}

/**
 * @param {{ props: Map<string, unknown> } | undefined} owner
 * @param {{ key: string, value: unknown }} property
 */
function setProperty(owner, { key, value }) {
  if (value === null) owner?.props.delete(key);
  else owner?.props.set(key, value);
}

/**
 * @param {Enemy | undefined} enemy
 * @param {Facts["transformed"]} fact
 */
function transform(enemy, { kind, speed, health }) {
  if (enemy) Object.assign(enemy, { kind, spawn: { ...enemy.spawn, kind, speed, health } });
}

/**
 * @param {Player | Enemy | undefined} body
 * @param {Facts["player_status" | "enemy_status"]} fact
 */
function setStatus(body, fact) {
  if (fact.stacks) body?.statuses.set(fact.status, fact);
  else body?.statuses.delete(fact.status);
}

/**
 * @param {Player | Enemy} body
 * @param {Int32Array} cells
 * @param {number} row
 * @param {readonly any[]} states
 * @param {number} turn The steps of facing in a whole turn: a power of two.
 */
function readRow(body, cells, row, states, turn) {
  body.x = cells[row + X] / 100;
  body.y = cells[row + X + 1] / 100;
  body.z = cells[row + X + 2] / 100;
  body.facing = ((cells[row + FACING] & (turn - 1)) * 360) / turn;
  body.health = cells[row + HEALTH];
  body.state = states[cells[row + STATE]];
}

/**
 * @param {Player | Enemy | undefined} body
 * @param {JsonBody} json
 */
function readJsonBody(body, { position, facing, health, state }) {
  if (!body) return;
  [body.x, body.y, body.z] = position;
  body.facing = facing;
  body.health = health;
  body.state = state;
}
