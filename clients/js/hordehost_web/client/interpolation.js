// Interpolation: the room between two ticks, with no garbage for each enemy from one picture to the next.

import { Blend } from "./blending.js";
import { BLEND_MS, TELEPORT_MPS } from "./constants.js";

/** @import { EnemyState, Facts, PlayerState } from "./protocol.js" */
/** @import { Enemy, Player, Room } from "./room.js" */

/** @typedef {Point & { facing: number, health: number }} Pose */
/**
 * @typedef {Pose & { seat: number, name: string, state: PlayerState, player: Player }} ScenePlayer
 */
/** @typedef {Pose & { id: number, kind: string, state: EnemyState, enemy: Enemy }} SceneEnemy */
/** @typedef {import("./blending.js").Point} Point */
/** @typedef {Facts["projectile_launched"] & Point} SceneProjectile */
/**
 * What to draw. It and all in it are overwritten by the next one.
 * @typedef {object} Scene
 * @property {number} tick With a fraction.
 * @property {ScenePlayer[]} players By rising seat.
 * @property {SceneEnemy[]} enemies By rising id.
 * @property {SceneProjectile[]} projectiles
 */

const [KEY, X, Y, Z, FACING, HEALTH, TELEPORTS, STRIDE] = [0, 1, 2, 3, 4, 5, 6, 7];

/**
 * Players or enemies at one tick, by rising key.
 * @template {Player | Enemy} T
 */
class BodySamples {
  /** @type {T[]} */
  bodies = [];
  /** @type {T["state"][]} */
  states = [];
  values = new Float64Array(0);

  /**
   * @param {Map<number, T>} bodies
   * @param {number[]} [teleports] By key.
   */
  record(bodies, teleports) {
    if (this.values.length < bodies.size * STRIDE) {
      this.values = new Float64Array(2 * bodies.size * STRIDE);
    }
    const { values } = this;
    let count = 0;
    bodies.forEach((body, key) => {
      const at = count * STRIDE;
      values[at + KEY] = key;
      values[at + X] = body.x;
      values[at + Y] = body.y;
      values[at + Z] = body.z;
      values[at + FACING] = body.facing;
      values[at + HEALTH] = body.health;
      values[at + TELEPORTS] = teleports?.[key] ?? 0;
      this.states[count] = body.state;
      this.bodies[count++] = body;
    });
    this.bodies.length = count;
  }

  /**
   * Pose each of `shown` a `share` of the way to where `next` has it, unless it is put there.
   * @param {Pose[]} shown
   * @param {BodySamples<T>} next
   * @param {number} share Below 0, they move on away from there.
   * @param {number} reachM The furthest that one can move between the two.
   */
  blend(shown, next, share, reachM) {
    const [a, b, end] = [this.values, next.values, next.bodies.length * STRIDE];
    for (let index = 0, to = 0; index < shown.length; index++) {
      const [pose, at] = [shown[index], index * STRIDE];
      while (to < end && b[to + KEY] < a[at + KEY]) to += STRIDE;
      pose.x = a[at + X];
      pose.y = a[at + Y];
      pose.z = a[at + Z];
      pose.facing = a[at + FACING];
      pose.health = a[at + HEALTH];
      if (to === end || b[to + KEY] !== a[at + KEY]) continue;
      if (b[to + TELEPORTS] !== a[at + TELEPORTS]) continue;
      const dx = b[to + X] - pose.x;
      const dy = b[to + Y] - pose.y;
      const dz = b[to + Z] - pose.z;
      if (dx * dx + dy * dy + dz * dz > reachM * reachM) continue;
      pose.x += dx * share;
      pose.y += dy * share;
      pose.z += dz * share;
      const turn = ((b[to + FACING] - pose.facing + 540) % 360) - 180;
      pose.facing = (pose.facing + turn * Math.max(share, 0) + 360) % 360;
    }
  }
}

class Sample {
  tick = 0;
  /** @type {BodySamples<Player>} */
  players = new BodySamples();
  /** @type {BodySamples<Enemy>} */
  enemies = new BodySamples();
  /** @type {Facts["projectile_launched"][]} */
  projectiles = [];
}

/** The last few ticks of a room. */
export class Interpolator {
  /** @type {Sample[]} Oldest first. */
  #samples = [];
  /** @type {Scene} */
  #scene = { tick: 0, players: [], enemies: [], projectiles: [] };
  #tickRate = 1;
  /** The last tick that was drawn, and the latest that had come by then. */
  #drawn = { tick: 0, latest: 0 };
  #blendTick = 0;
  #players = new Blend((/** @type {ScenePlayer} */ { seat }) => seat);
  #enemies = new Blend((/** @type {SceneEnemy} */ { id }) => id);

  get latestTick() {
    return this.#samples.at(-1)?.tick ?? 0;
  }

  /**
   * Add the room's latest tick, and let go of those more than `keepTicks` before it.
   * @param {Room} room
   * @param {number} keepTicks
   */
  record(room, keepTicks) {
    const samples = this.#samples;
    // A snapshot may repeat a tick, or go back.
    while (samples.length && samples[samples.length - 1].tick >= room.tick) samples.pop();
    const spare = samples.length > 1 && samples[1].tick <= room.tick - keepTicks;
    const sample = (spare && samples.shift()) || new Sample();
    sample.tick = room.tick;
    sample.players.record(new Map([...room.players].sort(([a], [b]) => a - b)), room.teleports);
    sample.enemies.record(room.enemies);
    sample.projectiles = [...room.projectiles.values()];
    samples.push(sample);
    this.#tickRate = room.scenario.tick_rate;
  }

  /**
   * The room at `tick`, or as near to it as is known. Nothing is extrapolated.
   * @param {number} tick
   */
  at(tick) {
    return this.#pose(Math.min(tick, this.latestTick), this.latestTick);
  }

  /**
   * The next picture. Past the latest tick bodies move on, and later return to their real paths.
   * @param {number} tick
   */
  draw(tick) {
    const [drawn, latest] = [this.#drawn, this.latestTick];
    if (drawn.latest < Math.min(drawn.tick, latest)) {
      const guessed = this.#blended(drawn.tick, drawn.latest);
      const players = this.#players.positions(guessed.players);
      const enemies = this.#enemies.positions(guessed.enemies);
      const [real, reachM] = [this.#pose(drawn.tick, latest), TELEPORT_MPS / this.#tickRate];
      this.#players.toward(players, real.players, reachM);
      this.#enemies.toward(enemies, real.enemies, reachM);
      this.#blendTick = drawn.tick;
    }
    if (tick < drawn.tick) this.#blendTick = Number.NEGATIVE_INFINITY; // The room was rewound.
    this.#drawn = { tick, latest };
    return this.#blended(tick, latest);
  }

  /** @param {number} tick @param {number} latest */
  #blended(tick, latest) {
    const scene = this.#pose(tick, latest);
    const share = 1 - (1000 * (tick - this.#blendTick)) / this.#tickRate / BLEND_MS;
    this.#players.apply(scene.players, share);
    this.#enemies.apply(scene.enemies, share);
    return scene;
  }

  /** @param {number} tick @param {number} latest Later samples are left out. */
  #pose(tick, latest) {
    const [samples, scene] = [this.#samples, this.#scene];
    if (!samples.length) return scene;
    const index = samples.findLastIndex((sample) => sample.tick <= Math.min(tick, latest));
    const from = samples[Math.max(0, index)];
    const to = samples[from.tick === latest ? index - 1 : index + 1] ?? from;
    const span = to.tick - from.tick;
    const share = span && (tick - from.tick) / span;
    const reachM = (TELEPORT_MPS * Math.abs(span)) / this.#tickRate;
    scene.tick = span ? tick : from.tick;
    fill(scene.players, from.players, scenePlayer);
    fill(scene.enemies, from.enemies, sceneEnemy);
    from.players.blend(scene.players, to.players, share, reachM);
    from.enemies.blend(scene.enemies, to.enemies, share, reachM);
    scene.projectiles = from.projectiles.map((shot) =>
      inFlight(shot, (scene.tick - shot.from_tick) / this.#tickRate),
    );
    return scene;
  }
}

/** Follows a point that moves in steps, such as the predicted player, one step's time behind. */
export class Smoother {
  /** @type {Point | null} */
  #from = null;
  /** @type {Point | null} */
  #to = null;
  #sinceMs = 0;
  #stepMs = 1;

  /**
   * @param {Point} to
   * @param {number} nowMs
   * @param {number} stepMs
   */
  moveTo(to, nowMs, stepMs) {
    if (this.#to && gap(to, this.#to) === 0) return;
    const from = this.at(nowMs);
    this.#from = from && gap(from, to) <= (TELEPORT_MPS * stepMs) / 1000 ? from : to;
    [this.#to, this.#sinceMs, this.#stepMs] = [to, nowMs, stepMs];
  }

  /** Go to the latest point at once. */
  snap() {
    this.#from = this.#to;
  }

  /** @param {number} nowMs */
  at(nowMs) {
    const [from, to] = [this.#from, this.#to];
    if (!from || !to) return null;
    const share = Math.max(0, Math.min(1, (nowMs - this.#sinceMs) / this.#stepMs));
    /** @param {keyof Point} axis */
    const along = (axis) => to[axis] * share + from[axis] * (1 - share);
    return { x: along("x"), y: along("y"), z: along("z") };
  }
}

/** @type {(a: Point, b: Point) => number} */
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/**
 * @param {Facts["projectile_launched"]} shot
 * @param {number} seconds
 */
function inFlight(shot, seconds) {
  const [x, y, z] = shot.position.map((start, axis) => start + shot.velocity[axis] * seconds);
  return { ...shot, x, y: y - (shot.gravity * seconds * seconds) / 2, z };
}

/**
 * Give `shown` one object for each sampled body, reusing those that it has.
 * @template {Player | Enemy} T
 * @template {{ state: T["state"] }} Shown
 * @param {Shown[]} shown
 * @param {BodySamples<T>} samples
 * @param {(body: T, shown?: Shown) => Shown} assign
 */
function fill(shown, { bodies, states }, assign) {
  for (let index = 0; index < bodies.length; index++) {
    shown[index] = assign(bodies[index], shown[index]);
    shown[index].state = states[index];
  }
  shown.length = bodies.length;
}

/**
 * @param {Player} player
 * @param {ScenePlayer} [shown]
 */
function scenePlayer(player, shown) {
  const { seat, name, x, y, z, facing, health, state } = player;
  if (!shown) return { seat, name, x, y, z, facing, health, state, player };
  return Object.assign(shown, { seat, name, player });
}

/**
 * @param {Enemy} enemy
 * @param {SceneEnemy} [shown]
 */
function sceneEnemy(enemy, shown) {
  if (!shown) {
    const { id, kind, x, y, z, facing, health, state } = enemy;
    return { id, kind, x, y, z, facing, health, state, enemy };
  }
  shown.id = enemy.id;
  shown.kind = enemy.kind;
  shown.enemy = enemy;
  return shown;
}
