// Between the two forms of a message or event: fields by name in plain units, and a row of them.

import { MODIFIERS } from "./protocol.js";

/** @import { Field, ShapeRow } from "./protocol.js" */

/** @typedef {Record<string, any>} Named */

const AXIS_STEPS = 32767;
const TICK_STEPS = 256;
export const ANGLE_STEPS = 65536;

/** @type {Partial<Record<string, (value: any, names: string[]) => unknown>>} */
const FROM_WIRE = {
  name: (code, names) => names[code],
  position: (cm) => [cm[0] / 100, cm[1] / 100, cm[2] / 100],
  hundredths: (value) => value / 100,
  modifiers: (bits) => MODIFIERS.filter((_, bit) => (bits >> bit) & 1),
  angle: (steps) => (steps * 360) / ANGLE_STEPS,
  axis: (steps) => steps / AXIS_STEPS,
  fraction: (steps) => steps / TICK_STEPS,
};

/** @type {Partial<Record<string, (value: any) => unknown>>} */
const TO_WIRE = {
  position: ([x, y, z]) => [scaled(x, 100), scaled(y, 100), scaled(z, 100)],
  hundredths: (value) => scaled(value, 100),
  angle: (degrees) => scaled(degrees, ANGLE_STEPS / 360) & (ANGLE_STEPS - 1),
  axis: (value) => Math.max(-AXIS_STEPS, Math.min(AXIS_STEPS, scaled(value, AXIS_STEPS))),
  fraction: (share) => Math.floor(finite(share) * TICK_STEPS),
  flag: Boolean,
  integer: whole,
};

/** @type {(value: number, steps: number) => number} */
const scaled = (value, steps) => Math.round(finite(value) * steps);

/** @param {number} value */
function finite(value) {
  if (Number.isFinite(value)) return value;
  throw new TypeError(`${value} is not a finite number`);
}

/** @param {number} value */
function whole(value) {
  if (Number.isInteger(value)) return value;
  throw new TypeError(`${value} is not a whole number`);
}

/** One kind of message or event. */
export class Shape {
  /**
   * @param {ShapeRow} row
   * @param {string} tag The key under which the named form has the shape's name.
   */
  constructor([code, name, fields], tag) {
    this.code = code;
    this.name = name;
    this.tag = tag;
    this.fields = fields.map(([name, type, fallback]) => ({
      name,
      fallback,
      fromWire: FROM_WIRE[type],
      toWire: TO_WIRE[type],
    }));
  }

  /**
   * Add the fields of a row to `named`. Those that a later version appended are ignored.
   * @param {any[]} row
   * @param {string[]} names The room's vocabulary.
   * @param {Named} named
   * @param {number} at Where the fields start.
   * @returns {any}
   */
  read(row, names, named = {}, at = 1) {
    named[this.tag] = this.name;
    for (const { name, fallback, fromWire } of this.fields) {
      const value = row[at++];
      if (value === undefined) named[name] = fallback;
      else named[name] = fromWire && value !== null ? fromWire(value, names) : value;
    }
    return named;
  }

  /**
   * The row for named fields. A mistake is thrown here, where the host would hang up for it.
   * @param {Named} named
   */
  write(named) {
    for (const key in named) {
      if (key !== this.tag && !this.fields.some(({ name }) => name === key)) {
        const known = this.fields.map(({ name }) => name).join(", ");
        throw new TypeError(`${this.name} has no field "${key}"; choose from ${known}`);
      }
    }
    const values = this.fields.map(({ name, fallback, toWire }) => {
      const value = named[name] ?? fallback;
      if (value === undefined) throw new TypeError(`${this.name}.${name} is required`);
      try {
        return toWire && value !== null ? toWire(value) : value;
      } catch (cause) {
        throw new TypeError(`${this.name}.${name}: ${/** @type {Error} */ (cause).message}`);
      }
    });
    return [this.code, ...values];
  }

  /**
   * A row without the defaults at its end.
   * @param {unknown[]} row
   */
  shortened(row) {
    const last = this.fields.findLastIndex(({ fallback }, at) => row[1 + at] !== fallback);
    return row.slice(0, last + 2);
  }
}

/**
 * Shapes by code and by name.
 * @param {ShapeRow[]} rows
 * @param {string} tag
 */
export function family(rows, tag) {
  /** @type {Map<number | string, Shape>} */
  const shapes = new Map();
  for (const row of rows) {
    const shape = new Shape(row, tag);
    shapes.set(shape.code, shape).set(shape.name, shape);
  }
  return shapes;
}
