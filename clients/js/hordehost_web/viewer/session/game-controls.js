// What the player does with a game's interface: its prompts, actions and choices.

import { Elements, isElement } from "../elements.js";
import { reasonOf } from "../format.js";

/** @import { Client, Position, Scene } from "../../client/index.js" */
/** @import { Card, Element } from "../elements.js" */
/** @import { Notices } from "./notices.js" */

/** @param {Element} element */
const codeOf = ({ key = "" }) => (/\d/.test(key) ? `Digit${key}` : `Key${key}`);

/** @type {(a: Position, b: Position) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

export class GameControls {
  /** For each key, the nearest prompt that the player is at. @type {Element[]} */
  prompts = [];
  /** The action whose preview shows. @type {Element | null} */
  aiming = null;
  #client;
  #notices;
  /** @type {Elements | null} */
  #elements = null;
  /** @type {Position} */
  #from = [0, 0, 0];
  #pointer = () => ({ x: 0, z: 0 });
  /** The prompt whose key is held. @type {{ name: string, code: string, dueMs: number } | null} */
  #repeating = null;
  #isPicking = false;
  #wasDescribed = false;

  /** @param {Client} client @param {Notices} notices */
  constructor(client, notices) {
    this.#client = client;
    this.#notices = notices;
    const forget = () => {
      this.#elements = null;
    };
    client.on("snapshot", forget);
    client.on("room_property", ({ key }) => isElement(key) && forget());
    client.on("player_property", ({ key }) => isElement(key) && forget());
  }

  get elements() {
    this.#elements ??= new Elements(this.#client.room, this.#client.seat);
    return this.#elements;
  }

  /** Whether the rules have described an interface. It stays true, so the page does not jump. */
  get isDescribed() {
    this.#wasDescribed ||= !this.elements.isEmpty;
    return this.#wasDescribed;
  }

  /** The one that the player is asked to make. @returns {Element | undefined} */
  get choice() {
    return this.#client.me && this.elements.ofType("choice")[0];
  }

  get #mayAct() {
    const { me, room } = this.#client;
    return me?.state === "alive" && !room.isHeld(me.seat);
  }

  /**
   * Call it for each picture.
   * @param {Scene} scene
   * @param {() => { x: number, z: number }} pointer Gives the ground under the mouse.
   */
  update(scene, pointer) {
    const me = scene.players.find(({ seat }) => seat === this.#client.seat);
    if (me) this.#from = [me.x, me.y, me.z];
    this.#pointer = pointer;
    this.prompts = this.#mayAct ? this.#promptsAt(scene) : [];
    if (!this.#mayAct) this.aiming = null;
    const held = this.prompts.find(({ name }) => name === this.#repeating?.name);
    if (held && performance.now() >= (this.#repeating?.dueMs ?? 0)) this.#usePrompt(held);
  }

  /**
   * The ground under the mouse, or as near to it as the element reaches, and the way to there.
   * @param {Element} element
   * @returns {{ position: Position, yaw: number }}
   */
  aimOf({ reach = Infinity }) {
    const [x, y, z] = this.#from;
    const wanted = this.#pointer();
    const [dx, dz] = [wanted.x - x, wanted.z - z];
    const share = Math.min(1, reach / Math.hypot(dx, dz)) || 0;
    const yaw = ((Math.atan2(dx, dz) * 180) / Math.PI + 360) % 360;
    return { position: [x + dx * share, y, z + dz * share], yaw };
  }

  /**
   * Returns whether the interface has a use for the key.
   * @param {string} code A key's, or `Mouse` for the left button.
   */
  press(code) {
    if (this.aiming && (code === "Mouse" || code === "Escape")) {
      this.#stopAiming(code === "Mouse");
      return true;
    }
    const card = this.choice?.cards?.find((_, place) => code === `Digit${place + 1}`);
    const prompt = this.prompts.find((each) => codeOf(each) === code);
    const action = this.elements.ofType("action").find((each) => codeOf(each) === code);
    if (card) this.pick(card);
    else if (prompt) this.#usePrompt(prompt);
    else if (action) this.begin(action);
    return Boolean(card ?? prompt ?? action);
  }

  /** @param {string} code */
  release(code) {
    if (this.#repeating?.code === code) this.#repeating = null;
    if (this.aiming && codeOf(this.aiming) === code) this.#stopAiming(true);
  }

  /** Let go of every key, and send nothing. */
  cancel() {
    this.aiming = this.#repeating = null;
  }

  /** One that is aimed is sent when its key is released, or on a click. @param {Element} action */
  begin(action) {
    if (!this.#mayAct) return;
    if (action.aim) this.aiming = action;
    else this.#send(action);
  }

  /** A second press must not pick from the next choice unseen. @param {Card} card */
  async pick(card) {
    const { choice } = this;
    if (!choice || this.#isPicking) return;
    this.#isPicking = true;
    await this.#send({ ...choice, args: { card: card.value } });
    this.#isPicking = false;
  }

  /** @param {boolean} sends */
  #stopAiming(sends) {
    if (this.aiming && sends) this.#send(this.aiming);
    this.aiming = null;
  }

  /** @param {Element} prompt */
  async #usePrompt(prompt) {
    const dueMs = performance.now() + 1000 * (prompt.repeat ?? Infinity);
    this.#repeating = { name: prompt.name, code: codeOf(prompt), dueMs };
    if (!(await this.#send(prompt))) this.#repeating = null;
  }

  /** Returns whether the rules took it. @param {Element} element */
  async #send(element) {
    const aim = this.aimOf(element);
    const aimed = Object.fromEntries((element.aim ?? []).map((part) => [part, aim[part]]));
    try {
      await this.#client.request(element.message ?? "", { ...element.args, ...aimed });
      return true;
    } catch (error) {
      this.#notices.add(reasonOf(error), "warning");
      return false;
    }
  }

  /** @param {Scene} scene */
  #promptsAt(scene) {
    const near = this.elements.ofType("prompt").flatMap((prompt) => {
      const place = this.elements.place(prompt, scene);
      const gapM = place ? distance(place, this.#from) : Infinity;
      return gapM <= (prompt.within ?? 0) ? [{ prompt, gapM }] : [];
    });
    near.sort((a, b) => b.gapM - a.gapM);
    const byKey = new Map(near.map(({ prompt }) => [prompt.key, prompt]));
    if (this.#canRevive()) byKey.delete("E");
    return [...byKey.values()];
  }

  #canRevive() {
    const { room, scenario } = this.#client;
    return [...room.players.values()].some(
      ({ state, position }) =>
        state === "downed" &&
        distance(position, this.#from) <= scenario.players.downed.revive_range,
    );
  }
}
