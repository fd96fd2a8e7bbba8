// What flashes and fades. An effect is timed in ticks, so it plays when the scene gets to its
// event, and stands still with a paused replay.

import { weaponOf } from "../weapons.js";
import { PALETTE, seatColour, toward } from "./painter.js";
import { known } from "./places.js";

/** @import { Client, Events, Facts } from "../../client/index.js" */
/** @import { RenderFrame } from "./frame.js" */
/** @import { Painter } from "./painter.js" */

/**
 * `x` and `y` are pixels, `metre` is a metre in pixels, and `age` runs from 0 to 1.
 * @typedef {(painter: Painter, x: number, y: number, metre: number, age: number) => void} Burst
 * @typedef {(frame: RenderFrame, age: number) => void} Draw
 */

const EFFECTS_MAX = 250;

/** @param {{ type: string }} weapon */
const isInstant = ({ type }) => type === "melee" || type === "hitscan";

/** @param {string} colour @param {number} bits @param {number} sizeM @returns {Burst} */
const scatter = (colour, bits, sizeM) => (painter, x, y, metre, age) => {
  painter.use(colour, 0.8 * (1 - age));
  for (let bit = 0; bit < bits; bit++) {
    const reach = (0.3 + Math.sqrt(age) * (0.8 + 0.4 * (bit % 2))) * metre;
    painter.disc(...toward(x, y, (360 * bit) / bits + 20, reach), sizeM * metre);
  }
};

/** @param {string} colour @param {number} fromM @param {number} toM @returns {Burst} */
const ripple = (colour, fromM, toM) => (painter, x, y, metre, age) => {
  painter.use(colour, 1 - age, 2.5).ring(x, y, (fromM + (toM - fromM) * Math.sqrt(age)) * metre);
};

/** @param {string} colour @param {number} radiusM @returns {Burst} */
const flash = (colour, radiusM) => (painter, x, y, metre, age) => {
  painter.use(colour, 0.6 * (1 - age)).disc(x, y, radiusM * metre);
};

/** Faint, since an aura repeats it over the fight. @param {number} radiusM @returns {Burst} */
const blast = (radiusM) => (painter, x, y, metre, age) => {
  painter.use("#ffd166", 0.18 * (1 - age)).disc(x, y, radiusM * metre);
  painter.use("#ffd166", 0.9 * (1 - age), 3).ring(x, y, (0.7 + 0.3 * age) * radiusM * metre);
};

/** By a spawn's `effect`. A scenario's own gets a plain ripple. */
const SPAWN_EFFECTS = new Map([
  ["smoke", scatter("#9aa7b8", 7, 0.35)],
  ["portal", ripple("#c77dff", 2, 0.2)],
  ["beam", flash(PALETTE.shield, 1)],
  ["dirt", scatter("#a9784d", 9, 0.14)],
  ["impact", ripple("#ffd166", 0.3, 2.4)],
  ["sparkle", scatter("#fff3b0", 10, 0.07)],
]);

export class Effects {
  /** @type {{ tick: number, seconds: number, draw: Draw }[]} */
  #playing = [];
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on("snapshot", () => {
      this.#playing = [];
    });
    this.#watchEnemies(client);
    this.#watchShots(client);
  }

  /** @param {RenderFrame} frame */
  draw(frame) {
    this.#playing = this.#playing.filter(({ tick, seconds, draw }) => {
      const age = (frame.scene.tick - tick) / frame.scenario.tick_rate / seconds;
      if (age >= 0 && age < 1) draw(frame, age);
      return age < 1;
    });
  }

  /** @param {Client} client */
  #watchEnemies(client) {
    const { enemies } = client.room;
    /** @type {Map<number, Facts["telegraphed"]>} */
    const marks = new Map();
    client.on("spawned", (spawn) => {
      if (spawn.telegraph === "none") this.#appear(spawn.tick, spawn);
    });
    client.on("arrived", ({ tick, id }) => {
      const spawn = enemies.get(id)?.spawn;
      if (spawn && spawn.telegraph !== "none") this.#appear(tick, spawn);
    });
    client.on("enemy_damaged", ({ tick, id }) => {
      this.#burst(tick, 0.15, this.#enemy(id), flash("#fff", 0.3));
    });
    client.on("weak_point_hit", ({ tick, id }) => {
      this.#burst(tick, 0.3, this.#enemy(id), scatter(PALETTE.warning, 8, 0.08));
    });
    client.on("enemy_died", ({ tick, id }) => {
      this.#burst(tick, 0.4, this.#enemy(id), scatter("#ffb199", 6, 0.09));
    });
    client.on("alerted", ({ tick, id }) => {
      this.#burst(tick, 0.4, this.#enemy(id), ripple(PALETTE.warning, 0.4, 1.2));
    });
    client.on("transformed", ({ tick, id }) => {
      this.#burst(tick, 0.6, this.#enemy(id), ripple(PALETTE.danger, 0.5, 3));
    });
    client.on("noise_made", ({ tick, position, radius }) => {
      this.#burst(tick, 0.6, position, ripple(PALETTE.text, 0, radius));
    });
    client.on("supported", ({ tick, id, ally }) => {
      this.#beam(tick, 0.4, this.#enemy(id), this.#enemy(ally), PALETTE.good);
    });
    client.on("snapshot", () => marks.clear());
    client.on("telegraphed", (mark) => marks.set(mark.id, mark));
    client.on("telegraph_ended", ({ tick, id, landed }) => {
      const mark = marks.get(id);
      marks.delete(id);
      if (!mark || !landed) return;
      if (mark.line) this.#beam(tick, 0.2, mark.start, mark.position, PALETTE.danger);
      else this.#burst(tick, 0.35, mark.position, flash("#ff9a76", mark.radius));
    });
  }

  /** @param {Client} client */
  #watchShots(client) {
    client.on("turret_fired", ({ tick, turret, hit }) => {
      const { position, color, weapon } = client.scenario.turrets[turret];
      if (weapon && !isInstant(weaponOf(client, weapon, null))) return;
      this.#beam(tick, 0.2, position, this.#enemy(hit), known(color));
    });
    client.on("object_fired", ({ tick, id, target, seat, weapon }) => {
      const from = client.room.objects.get(id)?.positionIn({ tick, players: [] });
      if (!isInstant(weaponOf(client, weapon, seat))) return;
      const colour = seat === null ? PALETTE.text : seatColour(seat);
      this.#beam(tick, 0.2, from, this.#enemy(target), colour);
    });
    client.on("player_damaged", ({ tick, seat }) => {
      const { position } = client.room.players.get(seat) ?? {};
      this.#burst(tick, 0.3, position, ripple(PALETTE.danger, 0.5, 1.1));
    });
    client.on("exploded", ({ tick, position, radius }) => {
      this.#burst(tick, 0.35, position, blast(radius));
    });
    client.on("projectile_ended", ({ tick, position }) => {
      this.#burst(tick, 0.2, position, ripple(PALETTE.text, 0.1, 0.6));
    });
    client.on("fired", (shot) => this.#fire(shot, client.room.players.get(shot.seat)?.facing));
    client.on("automatic_fired", (shot) => this.#fire(shot, shot.yaw));
    client.on("shot_fired", (shot) => this.#fire(shot, shot.yaw));
  }

  /**
   * A shot that travels is drawn as a projectile.
   * @param {Events["fired" | "automatic_fired" | "shot_fired"]} shot
   * @param {number | undefined} facing
   */
  #fire(shot, facing) {
    const { tick, seat, hit } = shot;
    const placed = shot.event === "shot_fired" ? shot : null;
    const weapon = { ...weaponOf(this.#client, shot.weapon, seat), ...placed?.figures };
    if (facing === undefined || !isInstant(weapon) || (placed && weapon.auto_aim && !hit)) return;
    const struck = hit && this.#enemy(hit);
    // From wherever the player is drawn, since one's own is predicted and so ahead of the stream.
    this.#add(tick, 0.15, ({ painter, camera, scene }, age) => {
      const player = scene.players.find((each) => each.seat === seat);
      const from = placed?.position ?? (player && [player.x, 0, player.z]);
      if (!from) return;
      const [x, y] = camera.screen(from);
      const reach = weapon.range * camera.scale;
      painter.use(seat === null ? PALETTE.text : seatColour(seat), 0.9 * (1 - age), 2);
      if (weapon.type === "melee") {
        painter.ring(x, y, reach, (facing - weapon.arc / 2) / 360, (facing + weapon.arc / 2) / 360);
      } else painter.line([x, y], struck ? camera.screen(struck) : toward(x, y, facing, reach));
    });
  }

  /** @param {number} id */
  #enemy(id) {
    return this.#client.room.enemies.get(id)?.position;
  }

  /** @param {number} tick @param {Facts["spawned"]} spawn */
  #appear(tick, { effect, position }) {
    if (effect === "none") return;
    this.#burst(tick, 0.7, position, SPAWN_EFFECTS.get(effect) ?? ripple(PALETTE.text, 0.3, 1.5));
  }

  /**
   * @param {number} tick @param {number} seconds
   * @param {ArrayLike<number> | undefined} position @param {Burst} burst
   */
  #burst(tick, seconds, position, burst) {
    if (!position) return;
    const at = Array.from(position);
    this.#add(tick, seconds, ({ painter, camera }, age) => {
      const [x, y] = camera.screen(at);
      if (camera.sees(x, y, 8 * camera.scale)) burst(painter, x, y, camera.scale, age);
    });
  }

  /**
   * @param {number} tick @param {number} seconds @param {ArrayLike<number> | undefined} start
   * @param {ArrayLike<number> | undefined} end @param {string} colour
   */
  #beam(tick, seconds, start, end, colour) {
    if (!start || !end) return;
    const [from, to] = [Array.from(start), Array.from(end)];
    this.#add(tick, seconds, ({ painter, camera }, age) => {
      painter.use(colour, 0.9 * (1 - age), 2).line(camera.screen(from), camera.screen(to));
    });
  }

  /**
   * The oldest gives way, since a hidden tab draws none.
   * @param {number} tick @param {number} seconds @param {Draw} draw
   */
  #add(tick, seconds, draw) {
    if (this.#playing.push({ tick, seconds, draw }) > EFFECTS_MAX) this.#playing.shift();
  }
}
