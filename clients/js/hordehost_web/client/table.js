// The state of a room as msgpack carries it: a table of integers, changed by each frame.

export const ID = 0;
export const STATE = 2;
export const HEALTH = 3;
export const X = 4;
export const FACING = 7;
export const VELOCITY = 8;
export const COLUMNS = 11;
export const ENEMY_FACING_STEPS = 256;

const ROWS_MAX = 1 << 21;

export class Table {
  /** Row after row. Those past the last that was written are empty. */
  cells = new Int32Array(0);

  /** @param {Uint8Array} bytes A snapshot's `table`. */
  load(bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.cells = new Int32Array(bytes.length / 4).map((_, at) => view.getInt32(4 * at, true));
  }

  /**
   * Do the writes at the start of a frame's `cells`. Returns the numbers that are left.
   * @param {Uint8Array} changes
   * @param {(place: number, before: number, value: number) => void} [onWrite]
   */
  write(changes, onWrite) {
    const numbers = new Numbers(changes);
    for (let place = -1, gap = numbers.next(); gap; gap = numbers.next()) {
      place += gap;
      if (place >= this.cells.length) this.#grow(Math.floor(place / COLUMNS) + 1);
      const value = signed(numbers.next());
      onWrite?.(place, this.cells[place], value);
      this.cells[place] = value;
    }
    return numbers;
  }

  /**
   * Apply a frame's `cells` and `motion`.
   * @param {Uint8Array} changes
   * @param {Uint8Array} motion
   */
  advance(changes, motion) {
    const numbers = this.write(changes);
    const { cells } = this;
    let moved = 0;
    for (let row = 0; row < cells.length; row += COLUMNS) {
      if (cells[row + ID] === 0) continue;
      const byte = motion[moved++];
      for (let axis = 0; axis < 3; axis++) {
        cells[row + VELOCITY + axis] += numbers.change((byte >> (2 * axis)) & 3);
        cells[row + X + axis] += cells[row + VELOCITY + axis];
      }
      cells[row + FACING] += numbers.change(byte >> 6);
    }
    if (moved !== motion.length) {
      throw new RangeError(`a frame moves ${motion.length} rows, but ${moved} are occupied`);
    }
  }

  /** @param {number} rows */
  #grow(rows) {
    if (rows > ROWS_MAX) throw new RangeError(`a frame writes to row ${rows - 1}`);
    const grown = new Int32Array(Math.ceil(1.5 * rows) * COLUMNS);
    grown.set(this.cells);
    this.cells = grown;
  }
}

/** Reads numbers from nibbles: three bits each, and a fourth that says that more follow. */
class Numbers {
  nibbles = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  next() {
    // Multiplying, since a number may have more bits than a shift keeps.
    for (let value = 0, weight = 1; ; weight *= 8) {
      const nibble = this.bytes[this.nibbles >> 1] >> (4 * (this.nibbles & 1));
      this.nibbles++;
      value += (nibble & 7) * weight;
      if (!(nibble & 8)) return value;
    }
  }

  /** @param {number} code Two bits of a motion byte. */
  change(code) {
    return signed(code === 3 ? 3 + this.next() : code);
  }
}

/** @param {number} zigzag */
function signed(zigzag) {
  return (zigzag >>> 1) ^ -(zigzag & 1);
}
