// The interface that a game's rules describe in properties. docs/interface.md has their format.

/** @import { Position, Room, Scene } from "../client/index.js" */

/** @typedef {{ seat?: number, enemy?: number, object?: number }} Reference */
/** @typedef {{ value: string, title: string, text?: string, color?: string }} Card */
/**
 * Which fields one has depends on its `type`.
 * @typedef {object} Element
 * @property {string} name
 * @property {string} type
 * @property {string} label
 * @property {boolean} isOwn Whether it is the player's, and not the room's.
 * @property {Position | Reference} [at]
 * @property {number} [radius]
 * @property {string} [color]
 * @property {number | string} [value]
 * @property {number | string} [maximum]
 * @property {Reference} [of]
 * @property {number} [ends_tick]
 * @property {string} [key]
 * @property {string} [message]
 * @property {Record<string, unknown>} [args]
 * @property {Array<"position" | "yaw">} [aim]
 * @property {number} [price]
 * @property {string} [currency]
 * @property {number} [within]
 * @property {number} [repeat]
 * @property {number} [reach]
 * @property {number | string} [preview]
 * @property {Card[]} [cards]
 */

const PREFIX = "ui.";
export const NOTICE = `${PREFIX}notice`;

/** @param {string} key A property's. */
export const isElement = (key) => key.startsWith(PREFIX);

/** What one seat sees of the interface, as of when this was made. */
export class Elements {
  /** @type {Element[]} */
  #all;
  #room;
  #seat;

  /** @param {Room} room @param {number | null} seat */
  constructor(room, seat) {
    this.#room = room;
    this.#seat = seat;
    /** @type {Map<string, Element>} */
    const byName = new Map();
    for (const props of [room.props, this.#own]) {
      for (const [key, value] of props ?? []) {
        if (!isElement(key) || typeof value?.label !== "string") continue;
        const name = key.slice(PREFIX.length);
        byName.set(name, { ...value, name, isOwn: props !== room.props });
      }
    }
    this.#all = [...byName.values()];
  }

  get #own() {
    return this.#room.players.get(this.#seat ?? -1)?.props;
  }

  get isEmpty() {
    return this.#all.length === 0;
  }

  /** @param {string} type */
  ofType(type) {
    return this.#all.filter((each) => each.type === type);
  }

  /** A number, or the name of a property: the player's before the room's. @param {unknown} value */
  number(value) {
    const found =
      typeof value === "string" ? (this.#own?.get(value) ?? this.#room.props.get(value)) : value;
    return typeof found === "number" ? found : 0;
  }

  /** Whether it follows a property that the player has. @param {Element} element */
  isPersonal({ isOwn, value }) {
    return isOwn || (typeof value === "string" && !this.#room.props.has(value));
  }

  /** @param {Element} element */
  affords({ price = 0, currency }) {
    return this.number(currency) >= price;
  }

  /**
   * A bar's value and maximum, or null if what it shows is gone.
   * @param {Element} bar
   * @returns {[number, number] | null}
   */
  fill({ of, value, maximum }) {
    if (!of) return [this.number(value), this.number(maximum)];
    const { enemies, objects, scenario } = this.#room;
    const [enemy, object] = [enemies.get(of.enemy ?? -1), objects.get(of.object ?? -1)];
    if (object) return [object.health, scenario.objects[object.type].health ?? 0];
    return enemy && enemy.state !== "dead" ? [enemy.health, enemy.spawn.health] : null;
  }

  /**
   * Where it is in a scene, unless it has no place or that is gone.
   * @param {Element} element @param {Scene} scene
   * @returns {Position | undefined}
   */
  place({ at }, scene) {
    if (!at || Array.isArray(at)) return at;
    if (at.object !== undefined) return this.#room.objects.get(at.object)?.positionIn(scene);
    const body =
      at.enemy === undefined
        ? scene.players.find(({ seat }) => seat === at.seat)
        : scene.enemies.find(({ id, state }) => id === at.enemy && state !== "dead");
    return body && [body.x, body.y, body.z];
  }
}
