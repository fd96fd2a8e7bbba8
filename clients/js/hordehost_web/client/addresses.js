// Where a room may be, and in which order to look.

import { BACKOFF_MAX_MS, BACKOFF_MS } from "./constants.js";

const ROOM_URL = /^(.+)\/rooms\/([A-Za-z0-9][\w-]{0,63})\/?$/;

/**
 * A host's address in its usual form. It may be given as that of its web pages.
 * @param {string | URL} url
 */
export function hostOf(url) {
  const host = String(url).trim().replace(/^http/, "ws").replace(/\/$/, "");
  if (/^wss?:\/\/[^?#]+$/.test(host)) return host;
  throw new TypeError(`"${url}" is not a host's address: write ws://HOST:PORT`);
}

/**
 * Whether secrets meant for one host may go to another that it names: not from TLS to none.
 * @param {string} from
 * @param {string} to
 */
export function mayFollow(from, to) {
  return !from.startsWith("wss:") || to.startsWith("wss:");
}

/**
 * The pause after a round of attempts. It is random, so that clients do not all come at once.
 * @param {number} round From 0.
 */
export function backoffMs(round) {
  return Math.min(BACKOFF_MAX_MS, BACKOFF_MS * 2 ** round) * (0.5 + Math.random() / 2);
}

export class Addresses {
  /** @type {string[]} From the last `hosts` message. */
  #others = [];
  #given;

  /**
   * @param {string | URL} url A room's address.
   * @param {string[]} fallbacks More hosts that share its store.
   */
  constructor(url, fallbacks = []) {
    const [, host, room] = ROOM_URL.exec(String(url).trim()) ?? [];
    if (!room) {
      throw new TypeError(
        `"${url}" is not a room's address: write ws://HOST:PORT/rooms/NAME, ` +
          "with a name of 1 to 64 letters, digits, - and _",
      );
    }
    this.room = room;
    /** The host that last welcomed the client. */
    this.host = hostOf(host);
    this.#given = [this.host, ...fallbacks.map(hostOf)];
  }

  /** @param {string[]} hosts */
  learn(hosts) {
    this.#others = hosts.filter((host) => this.allows(host));
  }

  /** @param {string} host */
  allows(host) {
    return mayFollow(this.#given[0], host);
  }

  /**
   * Each host once, the likeliest first.
   * @param {boolean} currentLast Whether to try the current host last.
   */
  hosts(currentLast = false) {
    const rest = new Set([...this.#others, ...this.#given]);
    rest.delete(this.host);
    return currentLast ? [...rest, this.host] : [this.host, ...rest];
  }

  /** @param {string} host */
  urlAt(host) {
    return `${hostOf(host)}/rooms/${this.room}`;
  }
}
