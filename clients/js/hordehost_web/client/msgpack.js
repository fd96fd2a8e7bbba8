// MessagePack without extension types, which the protocol does not use. It is here because a
// browser loads this folder as it is, with no bundler to find a package.

const utf8 = { encoder: new TextEncoder(), decoder: new TextDecoder("utf-8", { ignoreBOM: true }) };

/**
 * The value in `bytes`. Binary values in it are views of `bytes`, not copies.
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export function unpack(bytes) {
  return new Reader(bytes).value();
}

/**
 * A value in its shortest form. As in JSON, a key whose value is undefined is left out.
 * @param {unknown} value
 */
export function pack(value) {
  const writer = new Writer();
  writer.value(value);
  return writer.bytes.subarray(0, writer.at);
}

class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** @returns {unknown} */
  value() {
    const tag = this.bytes[this.take(1)];
    if (tag < 0x80) return tag;
    if (tag < 0x90) return this.map(tag - 0x80);
    if (tag < 0xa0) return this.array(tag - 0x90);
    if (tag < 0xc0) return this.text(tag - 0xa0);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xc4 && tag <= 0xc6) return this.binary(this.unsigned(1 << (tag - 0xc4)));
    if (tag === 0xca) return this.view.getFloat32(this.take(4));
    if (tag === 0xcb) return this.view.getFloat64(this.take(8));
    if (tag >= 0xcc && tag <= 0xcf) return this.unsigned(1 << (tag - 0xcc));
    if (tag >= 0xd0 && tag <= 0xd3) return this.signed(1 << (tag - 0xd0));
    if (tag >= 0xd9 && tag <= 0xdb) return this.text(this.unsigned(1 << (tag - 0xd9)));
    if (tag === 0xdc || tag === 0xdd) return this.array(this.unsigned(2 << (tag - 0xdc)));
    if (tag === 0xde || tag === 0xdf) return this.map(this.unsigned(2 << (tag - 0xde)));
    throw new RangeError(`msgpack type 0x${tag.toString(16)} is not part of the protocol`);
  }

  /**
   * Step over `size` bytes, and say where they start.
   * @param {number} size
   */
  take(size) {
    this.at += size;
    if (this.at > this.bytes.length) throw new RangeError("the msgpack value is cut short");
    return this.at - size;
  }

  /** @param {number} size */
  unsigned(size) {
    let value = 0;
    for (let at = this.take(size); at < this.at; at++) value = value * 256 + this.bytes[at];
    return value;
  }

  /** @param {number} size */
  signed(size) {
    const start = this.take(size);
    let value = this.view.getInt8(start);
    for (let at = start + 1; at < this.at; at++) value = value * 256 + this.bytes[at];
    return value;
  }

  /** @param {number} size */
  binary(size) {
    return this.bytes.subarray(this.take(size), this.at);
  }

  /** @param {number} size */
  text(size) {
    return utf8.decoder.decode(this.binary(size));
  }

  /** @param {number} length */
  array(length) {
    const items = [];
    while (items.length < length) items.push(this.value());
    return items;
  }

  /** @param {number} length */
  map(length) {
    const entries = [];
    while (entries.length < length) entries.push([this.value(), this.value()]);
    // Unlike assignment, this keeps a key called `__proto__` as data.
    return Object.fromEntries(entries);
  }
}

class Writer {
  bytes = new Uint8Array(64);
  at = 0;

  /** @param {any} value */
  value(value) {
    if (value === null || value === undefined) this.head(0xc0);
    else if (typeof value === "boolean") this.head(value ? 0xc3 : 0xc2);
    else if (typeof value === "number") this.number(value);
    else if (typeof value === "string") this.text(value);
    else if (Array.isArray(value)) this.array(value);
    else if (typeof value.toJSON === "function") this.value(value.toJSON());
    else if (typeof value === "object") this.map(value);
    else throw new TypeError(`a ${typeof value} cannot be sent`);
  }

  /** @param {number} value */
  number(value) {
    if (!Number.isSafeInteger(value)) {
      const bytes = new Uint8Array(8);
      new DataView(bytes.buffer).setFloat64(0, value);
      this.head(0xcb);
      this.append(bytes);
    } else if (value >= -32 && value < 128) {
      this.head(value & 0xff);
    } else {
      const [tag, span] = value < 0 ? [0xd0, -2 * value - 1] : [0xcc, value];
      const rank = span < 2 ** 8 ? 0 : span < 2 ** 16 ? 1 : span < 2 ** 32 ? 2 : 3;
      this.head(tag + rank, value, 1 << rank);
    }
  }

  /** @param {string} value */
  text(value) {
    const bytes = utf8.encoder.encode(value);
    if (bytes.length < 32) this.head(0xa0 + bytes.length);
    else if (bytes.length < 256) this.head(0xd9, bytes.length, 1);
    else this.long(0xda, bytes.length);
    this.append(bytes);
  }

  /** @param {unknown[]} items */
  array(items) {
    if (items.length < 16) this.head(0x90 + items.length);
    else this.long(0xdc, items.length);
    for (const item of items) this.value(item);
  }

  /** @param {object} value */
  map(value) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    if (entries.length < 16) this.head(0x80 + entries.length);
    else this.long(0xde, entries.length);
    for (const [key, item] of entries) {
      this.text(key);
      this.value(item);
    }
  }

  /**
   * A length in 16 bits after `tag`, or in 32 after the tag that follows it.
   * @param {number} tag
   * @param {number} length
   */
  long(tag, length) {
    if (length < 2 ** 16) this.head(tag, length, 2);
    else this.head(tag + 1, length, 4);
  }

  /**
   * A tag, then `value` in `size` bytes, the highest first.
   * @param {number} tag
   */
  head(tag, value = 0, size = 0) {
    this.reserve(1 + size);
    this.bytes[this.at++] = tag;
    while (size--) this.bytes[this.at++] = Math.floor(value / 256 ** size);
  }

  /** @param {Uint8Array} bytes */
  append(bytes) {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  /** @param {number} size */
  reserve(size) {
    if (this.at + size <= this.bytes.length) return;
    const grown = new Uint8Array(2 * (this.at + size));
    grown.set(this.bytes);
    this.bytes = grown;
  }
}
