// A view's table: each row is extrapolated, and motions correct it. docs/views.md has the format.

import { ANGLE_STEPS } from "./shapes.js";
import { COLUMNS, ENEMY_FACING_STEPS, FACING, ID, VELOCITY, X } from "./table.js";

/** @import { Table } from "./table.js" */

/** Positions are extrapolated in eighths of a centimetre, and velocities are those for a tick. */
const FINE = 8;
/** A row of `#fine` is the position, the velocity, and the tick on which they were placed. */
const [SPEED, PLACED, STRIDE] = [3, 6, 7];
/** A word with this gap skips rows, and may start a wide pair. */
const PREFIX = 15;
const STEPS_CM = [1, 2, 3, 5, 8, 16];
const [AXIS_CODES, FIRST_VERTICAL, FIRST_TURN, TURNS] = [25, 3750, 3900, 128];

export class ExtrapolatedTable {
  #fine = new Int32Array(0);
  #motions = 0;
  #firstTick;
  #table;
  #seats;

  /**
   * @param {Table} table A snapshot's, which it goes on to change.
   * @param {number} tick
   * @param {number} seats
   */
  constructor(table, tick, seats) {
    this.#table = table;
    this.tick = tick;
    this.#firstTick = tick;
    this.#seats = seats;
    this.#place(Array.from({ length: table.cells.length / COLUMNS }, (_, row) => row));
  }

  /**
   * Whether every motion up to that tick has come, so that the table is as the host takes it to be.
   * @param {number} tick
   */
  isComplete(tick) {
    return this.#motions === tick - this.#firstTick;
  }

  /**
   * Apply a frame's cells. Returns the enemies that have gone, and those that are new.
   * @param {number} tick
   * @param {Uint8Array} changes
   */
  write(tick, changes) {
    this.#goTo(tick);
    const [gone, come, placed] = /** @type {number[][]} */ ([[], [], []]);
    this.#table.write(changes, (place, before, value) => {
      const row = Math.floor(place / COLUMNS);
      if (place % COLUMNS === X) placed.push(row);
      if (place % COLUMNS !== ID || row < this.#seats) return;
      if (before) gone.push(before);
      if (value) come.push(value);
    });
    this.#place(placed);
    return { gone, come };
  }

  /**
   * Apply a motion's corrections. Returns false if it is late, and so only mends positions.
   * @param {number} tick
   * @param {Uint8Array} corrections
   */
  correct(tick, corrections) {
    if (tick <= this.#firstTick) return false;
    this.#motions++;
    // A wide pair's first word has a scale above 0, and its second has -1.
    for (let at = 0, row = 0, scale = 0; at < corrections.length; at += 2) {
      const word = corrections[at] | (corrections[at + 1] << 8);
      const [gap, code] = [word >> 12, word & 0xfff];
      row += gap === PREFIX ? code & 511 : gap;
      if (gap === PREFIX) {
        scale = code >> 9;
        continue;
      }
      if (row * STRIDE >= this.#fine.length) throw new RangeError(`a motion corrects row ${row}`);
      if (this.#fine[row * STRIDE + PLACED] < tick) this.#apply(row, code, scale, this.tick - tick);
      scale = scale > 0 ? -1 : 0;
    }
    this.#goTo(Math.max(tick, this.tick));
    return tick === this.tick;
  }

  /** @param {number} seat @param {number[]} cm */
  placeOwn(seat, cm) {
    this.#table.cells.set(cm, seat * COLUMNS + X);
    this.#fine.set([...cm.map((value) => value * FINE), 0, 0, 0], seat * STRIDE);
  }

  /**
   * @param {number} row @param {number} code @param {number} scale
   * @param {number} late By how many ticks. It is negative if the table has yet to get there.
   */
  #apply(row, code, scale, late) {
    const [at, digit] = [row * STRIDE, code % AXIS_CODES];
    if (code < FIRST_VERTICAL) {
      const step = STEPS_CM[Math.floor(code / AXIS_CODES ** 2)];
      this.#push(at, Math.floor(code / AXIS_CODES) % AXIS_CODES, step, scale, late);
      this.#push(at + 2, digit, step, scale, late);
    } else if (code < FIRST_TURN) {
      const step = STEPS_CM[Math.floor((code - FIRST_VERTICAL) / AXIS_CODES)];
      this.#push(at + 1, digit, step, scale, late);
    } else if (code < FIRST_TURN + TURNS) {
      const turn = row < this.#seats ? ANGLE_STEPS : ENEMY_FACING_STEPS;
      const [{ cells }, cell] = [this.#table, row * COLUMNS + FACING];
      cells[cell] = (cells[cell] + ((code - FIRST_TURN) * turn) / TURNS) & (turn - 1);
    }
  }

  /**
   * Correct one axis.
   * @param {number} at @param {number} code @param {number} step @param {number} scale
   * @param {number} late
   */
  #push(at, code, step, scale, late) {
    let [move, speed] = [0, 0];
    if (scale > 0) {
      move = (code - 12) << (scale - 1);
    } else if (scale < 0) {
      speed = 2 * (code - 12);
    } else {
      move = Math.floor(code / 5) - 2;
      speed = 4 * move + 3 * ((code % 5) - 2);
    }
    this.#fine[at] += (FINE * move + speed * late) * step;
    this.#fine[at + SPEED] += speed * step;
  }

  /** @param {number} tick */
  #goTo(tick) {
    const [fine, { cells }, ticks] = [this.#fine, this.#table, tick - this.tick];
    for (let at = 0, cell = X; at < fine.length; at += STRIDE, cell += COLUMNS) {
      for (let axis = 0; axis < 3; axis++) {
        fine[at + axis] += fine[at + SPEED + axis] * ticks;
        cells[cell + axis] = (fine[at + axis] + FINE / 2) >> 3;
      }
    }
    this.tick = tick;
  }

  /** @param {number[]} rows Their cells have just been written. */
  #place(rows) {
    const { cells } = this.#table;
    const size = (cells.length / COLUMNS) * STRIDE;
    if (size > this.#fine.length) {
      const grown = new Int32Array(size);
      grown.set(this.#fine);
      this.#fine = grown;
    }
    for (const row of rows) {
      for (let axis = 0; axis < 3; axis++) {
        this.#fine[row * STRIDE + axis] = cells[row * COLUMNS + X + axis] * FINE;
        this.#fine[row * STRIDE + SPEED + axis] = cells[row * COLUMNS + VELOCITY + axis] * FINE;
      }
      this.#fine[row * STRIDE + PLACED] = this.tick;
    }
  }
}
