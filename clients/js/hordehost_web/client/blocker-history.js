// The enemies that could stop a solid player at each recent tick.

import { PLAYER_RADIUS } from "./blockers.js";

/** @import { Blocker, Spot } from "./blockers.js" */
/** @import { Room } from "./room.js" */

const HISTORY_S = 0.6;
const PASSABLE = new Set(["entering", "dead", "charging"]);
const [X, Y, Z, RADIUS, HEIGHT, STRIDE] = [0, 1, 2, 3, 4, 5];

/** It stays empty unless the scenario has `players.solid`. */
export class BlockerHistory {
  /** @type {{ tick: number, cm: Int32Array }[]} Oldest first. */
  #ticks = [];

  /** @param {Room} room After each frame with state, and each snapshot. */
  record(room) {
    const { blockers, tick_rate, catch_up_ticks } = room.scenario;
    if (!blockers) return;
    const oldest = room.tick - HISTORY_S * tick_rate - catch_up_ticks;
    const onLinks = new Set(room.latest("on_links_changed")?.ids);
    const cm = new Int32Array(room.enemies.size * STRIDE);
    let end = 0;
    for (const { id, kind, state, x, y, z } of room.enemies.values()) {
      if (PASSABLE.has(state) || onLinks.has(id)) continue;
      const [radius, lift, height] = blockers[kind];
      cm[end + X] = Math.round(x * 100);
      cm[end + Y] = Math.round(y * 100) + lift;
      cm[end + Z] = Math.round(z * 100);
      cm[end + RADIUS] = radius;
      cm[end + HEIGHT] = height;
      end += STRIDE;
    }
    this.#ticks = this.#ticks.filter(({ tick }) => oldest < tick && tick < room.tick);
    this.#ticks.push({ tick: room.tick, cm: cm.subarray(0, end) });
  }

  /**
   * Those that a step of that length could touch at a tick, or with 0 at the latest.
   * @param {number} tick
   * @param {Spot} body
   * @param {number} stepM
   * @returns {Blocker[]}
   */
  near(tick, body, stepM) {
    const held = this.#ticks.findLast((each) => each.tick <= tick || !tick) ?? this.#ticks[0];
    if (!held) return [];
    const [{ cm }, found] = [held, /** @type {Blocker[]} */ ([])];
    for (let at = 0; at < cm.length; at += STRIDE) {
      const [x, z, radius] = [cm[at + X] / 100, cm[at + Z] / 100, cm[at + RADIUS] / 100];
      const gapM = Math.max(Math.abs(x - body.x), Math.abs(z - body.z));
      if (gapM > radius + PLAYER_RADIUS + stepM + 0.01) continue;
      found.push({ x, y: cm[at + Y] / 100, z, radius, height: cm[at + HEIGHT] / 100 });
    }
    return found;
  }
}
