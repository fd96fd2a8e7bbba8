// Where the player will be once the host has played their inputs. docs/prediction.md has the rule.

import { BlockerHistory } from "./blocker-history.js";
import { boxesOf } from "./boxes.js";

/** @import { Box } from "./boxes.js" */
/** @import { Frame, Snapshot, Welcome } from "./codecs.js" */
/** @import { Floor, PredictedBody } from "./floor.js" */
/** @import { Point } from "./interpolation.js" */
/** @import { Facts, InputCommand, PoseCommand } from "./protocol.js" */
/** @import { Room } from "./room.js" */

/** @typedef {Required<InputCommand | PoseCommand>} Control */
/**
 * One of the host's ticks.
 * @typedef {{ tick: number, inputs: Control[], shut: ReadonlySet<string>, boxes: Box[] }} Played
 */

const ROUNDING_M = 0.01;

/** The inputs or poses that are on their way, and how many more may follow them. */
class InputWindow {
  /** @type {Control[]} Not yet acknowledged, oldest first. */
  pending = [];
  nextSeq = 1;
  #credit = 0;
  #room;

  /** @param {Room} room */
  constructor(room) {
    this.#room = room;
  }

  /** Whether the host would play one more, however a stall bunches them. */
  get maySend() {
    return this.pending.length < Math.min(this.#credit + 1, this.#room.scenario.catch_up_ticks);
  }

  /** @param {Control} control */
  add(control) {
    this.pending.push(control);
    this.nextSeq = control.seq + 1;
  }

  /** @param {Welcome} welcome */
  resume({ ack, rewound }) {
    if (rewound) this.pending = [];
    this.confirm(ack);
    this.pending.forEach((control, index) => {
      control.seq = ack + 1 + index;
    });
    this.nextSeq = ack + 1 + this.pending.length;
  }

  /**
   * Take ticks that had no `movement_changed` for the player. Returns what they played.
   * @param {number} ack
   * @param {number} ticks
   */
  advance(ack, ticks) {
    const played = this.confirm(ack);
    const { catch_up_ticks } = this.#room.scenario;
    this.#credit = Math.min(this.#credit + ticks, catch_up_ticks) - played.length;
    return played;
  }

  /** @param {Facts["movement_changed"]} movement */
  overrule({ ack, credit }) {
    this.confirm(ack);
    this.#credit = credit;
  }

  /** @param {number} ack */
  confirm(ack) {
    const open = this.pending.findIndex(({ seq }) => seq > ack);
    return this.pending.splice(0, open < 0 ? this.pending.length : open);
  }
}

export class Predictor {
  /** @type {PredictedBody | null} Where the player will be after all pending inputs. */
  predicted = null;
  /** The latest that it has followed. */
  tick = 0;
  /** @type {Floor | null} */
  #floor = null;
  /** @type {PredictedBody | null} */
  #known = null;
  /** @type {Played[] | null} Ticks that `#known` has yet to follow, while the floor is awaited. */
  #backlog = null;
  /** @type {Facts["next_speed_changed"] | undefined} */
  #nextSpeed;
  /** @type {Box[]} A `movement_changed` comes with each change to them. */
  #boxes = [];
  #blockers = new BlockerHistory();
  /** @type {{ levelId: string, floor: Promise<Floor> } | null} */
  #wanted = null;
  /** Travel holds the seat, so the host acknowledges its inputs without playing them. */
  #isHeld = false;
  /** Since the last `movement_changed`, it has had to guess which tick played an input. */
  #hasSkipped = false;
  #room;
  #onPredicted;

  /**
   * @param {Room} room
   * @param {(body: PredictedBody, walked?: Point) => void} onPredicted
   */
  constructor(room, onPredicted) {
    this.#room = room;
    this.window = new InputWindow(room);
    this.#onPredicted = onPredicted;
  }

  /**
   * Predict in the room's level, as soon as its floor is there. Call it before following a snapshot.
   * @param {() => Promise<Floor>} load
   */
  async predictOn(load) {
    const { levelId } = this.#room;
    if (this.#wanted?.levelId === levelId) return;
    const wanted = { levelId, floor: load() };
    this.#wanted = wanted;
    this.#floor = this.#known = this.predicted = null;
    this.#backlog = [];
    this.#blockers = new BlockerHistory();
    try {
      const floor = await wanted.floor;
      if (this.#wanted !== wanted) return;
      this.#floor = floor;
      this.#reconcile();
    } catch (error) {
      if (this.#wanted !== wanted) return;
      this.#wanted = this.#backlog = null;
      throw error;
    }
  }

  /** @param {Control} control */
  add(control) {
    this.window.add(control);
    if (!this.predicted) return;
    this.predicted = { ...this.predicted };
    const walked = this.#playAhead(this.predicted, control, this.window.pending.length);
    this.#onPredicted(this.predicted, walked);
  }

  /**
   * Where one more input would put the player.
   * @param {Control} control
   */
  after(control) {
    if (!this.predicted) return null;
    const body = { ...this.predicted };
    this.#playAhead(body, control, this.window.pending.length + 1);
    return body;
  }

  /**
   * Take a frame or snapshot that the room has taken.
   * @param {Frame | Snapshot} message
   * @param {number} seat
   */
  follow(message, seat) {
    const isFrame = message.type === "frame";
    const ack = isFrame ? (message.acks[seat] ?? 0) : 0;
    // A snapshot comes before the next frame with state, so nothing need be followed till then.
    if (!message.table && !message.players) return void this.window.confirm(ack);
    const moved = /** @type {Facts["movement_changed"] & { tick?: number } | undefined} */ (
      (isFrame ? message.events : message.facts).findLast(
        (fact) => fact.event === "movement_changed" && fact.seat === seat,
      )
    );
    this.#nextSpeed = this.#room.latest("next_speed_changed", seat);
    this.#isHeld = this.#room.isHeld(seat);
    this.#blockers.record(this.#room);
    if (moved) {
      const { poly, x, y, z, push_x, push_z, speed } = moved;
      this.#known = { poly, x, y, z, push_x, push_z, speed };
      this.window.overrule(moved);
      this.#backlog &&= [];
      this.#hasSkipped = false;
      this.#boxes = boxesOf(this.#room.objects.values(), this.#room.scenario.objects ?? {});
      this.tick = moved.tick ?? message.tick; // A snapshot's has none.
    }
    if (message.tick > this.tick) this.#advance(ack, message.tick);
    this.tick = message.tick;
    this.#reconcile(this.#room.players.get(seat));
  }

  /**
   * Take the ticks up to `tick`. There are several if a view's motions were lost.
   * @param {number} ack
   * @param {number} tick
   */
  #advance(ack, tick) {
    const acknowledged = this.window.advance(ack, tick - this.tick);
    const [played, shut] = [this.#isHeld ? [] : acknowledged, this.#shutDoors()];
    this.#hasSkipped ||= tick > this.tick + 1;
    for (let each = this.tick + 1; each <= tick; each++) {
      // Most likely, each tick played one.
      const inputs = played.splice(0, played.length - (tick - each));
      this.#backlog?.push({ tick: each, inputs, shut, boxes: this.#boxes });
    }
  }

  /** @param {Point} [shown] Where the latest frame has the player. */
  #reconcile(shown) {
    if (!this.#floor || !this.#known || !this.#backlog) return;
    for (const { tick, inputs, shut, boxes } of this.#backlog.splice(0)) {
      Object.assign(this.#floor, { shut, boxes });
      this.#play(this.#known, inputs, tick, tick - 1);
    }
    if (shown && (this.#hasSkipped || this.#room.scenario.blockers)) {
      // The host may have played an input on another tick, or among enemies that never came here.
      const [dx, dz] = [shown.x - this.#known.x, shown.z - this.#known.z];
      if (Math.max(Math.abs(dx), Math.abs(dz)) > ROUNDING_M) this.#floor.slide(this.#known, dx, dz);
    }
    this.#floor.boxes = this.#boxes;
    this.#floor.shut = this.#shutDoors();
    this.predicted = { ...this.#known };
    for (const [index, control] of this.window.pending.entries()) {
      this.#playAhead(this.predicted, control, index + 1);
    }
    this.#onPredicted(this.predicted);
  }

  /**
   * One input that the host should play that many ticks from now.
   * @param {PredictedBody} body
   * @param {Control} control
   * @param {number} ticksAhead
   */
  #playAhead(body, control, ticksAhead) {
    const change = this.#nextSpeed;
    if (change?.after_tick && this.tick + ticksAhead > change.after_tick) {
      body.speed = change.speed;
    }
    const inputs = this.#isHeld ? [] : [control];
    return this.#play(body, inputs, this.tick + ticksAhead, this.tick);
  }

  /**
   * One tick. Returns how far the inputs walked the body, without any knockback.
   * @param {PredictedBody} body
   * @param {Control[]} inputs
   * @param {number} tick
   * @param {number} seenTick That of the enemies which stop knockback.
   */
  #play(body, inputs, tick, seenTick) {
    for (const box of this.#floor?.boxes ?? []) box.setTick(tick);
    const { x, y, z } = body;
    const dtS = 1 / this.#room.scenario.tick_rate;
    for (const input of inputs) {
      if (input.type !== "input") continue;
      const near = this.#blockers.near.bind(this.#blockers, Math.ceil(input.tick + input.fraction));
      this.#floor?.walk(body, input.move_x, input.move_z, dtS, near);
    }
    const walked = { x: body.x - x, y: body.y - y, z: body.z - z };
    this.#floor?.drift(body, dtS, this.#blockers.near.bind(this.#blockers, seenTick));
    return walked;
  }

  #shutDoors() {
    const { doors } = this.#room.scenario;
    /** @param {string} name */
    const isShut = (name) => !(this.#room.latest("door_changed", name) ?? doors[name]).open;
    return new Set(Object.keys(doors).filter(isShut));
  }
}
