// A room's objects: walls, traps, pickups and whatever else its scenario has types for.

/** @import { Fact } from "./codecs.js" */
/** @import { Facts, Position } from "./protocol.js" */

export class RoomObject {
  /** @type {Facts["object_moved" | "object_attracted"] | null} Its latest. */
  move = null;

  /** @param {Omit<Facts["object_placed"], "event">} placed */
  constructor({ id, type, position, yaw, health, ends_tick }) {
    this.id = id;
    this.type = type;
    /** While it glides, this is where it will arrive. */
    this.position = position;
    this.yaw = yaw;
    this.health = health;
    this.endsTick = ends_tick;
  }

  /**
   * Where to draw it in a scene.
   * @param {{ tick: number, players: { seat: number, x: number, y: number, z: number }[] }} scene
   * @returns {Position}
   */
  positionIn({ tick, players }) {
    const { move } = this;
    if (!move) return this.position;
    const player = "seat" in move && players.find(({ seat }) => seat === move.seat);
    const [x, y, z] = player ? [player.x, player.y, player.z] : this.position;
    if (tick >= move.arrives_tick) return [x, y, z];
    const ticks = Math.max(move.arrives_tick - move.from_tick, 1);
    const share = Math.max(tick - move.from_tick, 0) / ticks;
    const [x0, y0, z0] = move.start;
    return [x0 + share * (x - x0), y0 + share * (y - y0), z0 + share * (z - z0)];
  }
}

/** @extends {Map<number, RoomObject>} */
export class RoomObjects extends Map {
  /**
   * Take any event. Those of other things change nothing.
   * @param {Fact} fact
   */
  apply(fact) {
    switch (fact.event) {
      case "object_placed":
        return void this.set(fact.id, new RoomObject(fact));
      case "objects_listed":
        return this.#addAll(fact);
      case "object_removed":
        return void this.delete(fact.id);
      case "objects_cleared":
        return this.clear();
      case "object_moved":
        return this.#amend(fact.id, { position: fact.position, yaw: fact.yaw, move: fact });
      case "object_attracted":
        return this.#amend(fact.id, { position: fact.start, move: fact });
      case "object_damaged":
      case "object_repaired":
        return this.#amend(fact.id, { health: fact.health });
    }
  }

  /** @param {Facts["objects_listed"]} listed */
  #addAll({ type, ids, centimetres: cm, ends_ticks }) {
    ids.forEach((id, at) => {
      /** @type {Position} */
      const position = [cm[3 * at] / 100, cm[3 * at + 1] / 100, cm[3 * at + 2] / 100];
      const ends_tick = ends_ticks[at] ?? null;
      this.set(id, new RoomObject({ id, type, position, yaw: 0, health: 0, ends_tick }));
    });
  }

  /**
   * @param {number} id
   * @param {Partial<RoomObject>} changes
   */
  #amend(id, changes) {
    Object.assign(this.get(id) ?? {}, changes);
  }
}
