// One direction's datagrams, sealed with AES_128_CBC_HMAC_SHA_256 of RFC 7518, section 5.2.

import { createCipheriv, createDecipheriv, createHmac, timingSafeEqual } from "node:crypto";

const [COUNTER_BYTES, BLOCK_BYTES, TAG_BYTES] = [3, 16, 16];
const DATAGRAM_BYTES_MAX = 1200;
const REPLAY_WINDOW = 64;

class Key {
  #ivs;

  /** @param {Uint8Array} key The MAC's 16 bytes, and then the cipher's. */
  constructor(key) {
    this.mac = key.subarray(0, 16);
    this.aes = key.subarray(16);
    this.#ivs = createCipheriv("aes-128-ecb", this.aes, null);
  }

  /** @param {number} counter */
  iv(counter) {
    const block = Buffer.alloc(BLOCK_BYTES);
    block.writeUInt32BE(counter, BLOCK_BYTES - 4);
    return this.#ivs.update(block);
  }

  /** @param {Buffer} header @param {Buffer} iv @param {Buffer} ciphertext */
  tag(header, iv, ciphertext) {
    const headerBits = Buffer.alloc(8);
    headerBits.writeUInt32BE(8 * header.length, 4);
    const mac = createHmac("sha256", this.mac).update(header).update(iv).update(ciphertext);
    return mac.update(headerBits).digest().subarray(0, TAG_BYTES);
  }
}

export class Sealer {
  #counter = 0;
  #key;
  #prefix;

  /** @param {Uint8Array} key @param {Uint8Array} prefix It goes before each counter. */
  constructor(key, prefix) {
    this.#key = new Key(key);
    this.#prefix = prefix;
  }

  /**
   * Throws rather than use a counter twice.
   * @param {Uint8Array} plaintext
   */
  seal(plaintext) {
    const header = Buffer.concat([this.#prefix], this.#prefix.length + COUNTER_BYTES);
    header.writeUIntBE(++this.#counter, this.#prefix.length, COUNTER_BYTES);
    const iv = this.#key.iv(this.#counter);
    const cipher = createCipheriv("aes-128-cbc", this.#key.aes, iv);
    const ciphertext = Buffer.concat([cipher.update(plaintext), cipher.final()]);
    return Buffer.concat([header, ciphertext, this.#key.tag(header, iv, ciphertext)]);
  }
}

export class Opener {
  /** The highest that has been opened. */
  #counter = 0;
  /** @type {Set<number>} The counters in the window up to that one which have not come. */
  #missing = new Set();
  #key;
  #headerBytes;

  /** @param {Uint8Array} key @param {number} prefixBytes */
  constructor(key, prefixBytes) {
    this.#key = new Key(key);
    this.#headerBytes = prefixBytes + COUNTER_BYTES;
  }

  get lost() {
    return this.#missing.size;
  }

  /**
   * The plaintext. Null, with nothing changed, unless the datagram is whole, true and new.
   * @param {Buffer} datagram
   */
  open(datagram) {
    const size = datagram.length - this.#headerBytes - TAG_BYTES;
    if (datagram.length > DATAGRAM_BYTES_MAX || size <= 0 || size % BLOCK_BYTES) return null;
    const header = datagram.subarray(0, this.#headerBytes);
    const counter = header.readUIntBE(header.length - COUNTER_BYTES, COUNTER_BYTES);
    if (counter <= this.#counter && !this.#missing.has(counter)) return null;
    const [iv, ciphertext] = [this.#key.iv(counter), datagram.subarray(header.length, -TAG_BYTES)];
    const tag = this.#key.tag(header, iv, ciphertext);
    if (!timingSafeEqual(tag, datagram.subarray(-TAG_BYTES))) return null;
    const decipher = createDecipheriv("aes-128-cbc", this.#key.aes, iv);
    try {
      const plaintext = Buffer.concat([decipher.update(ciphertext), decipher.final()]);
      this.#note(counter);
      return plaintext;
    } catch {
      return null; // Its padding is wrong.
    }
  }

  /** @param {number} counter */
  #note(counter) {
    if (this.#missing.delete(counter)) return;
    const oldest = counter - REPLAY_WINDOW + 1;
    for (const each of this.#missing) if (each < oldest) this.#missing.delete(each);
    for (let each = Math.max(oldest, this.#counter + 1); each < counter; each++) {
      this.#missing.add(each);
    }
    this.#counter = counter;
  }
}
