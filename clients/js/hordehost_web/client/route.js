// Where a room may be, and in which order to look.

const ROOM_URL = /^(wss?:\/\/[^?#]+)\/rooms\/([A-Za-z0-9][\w-]{0,63})\/?$/;

export class Route {
  /** @type {string[]} From the last `hosts` message. */
  #others = [];
  #given;
  #secure;

  /**
   * @param {string | URL} url A room's address.
   * @param {string[]} fallbacks More hosts that share its store.
   */
  constructor(url, fallbacks = []) {
    const [, host, room] = ROOM_URL.exec(String(url).replace(/^http/, "ws")) ?? [];
    if (!room) {
      throw new TypeError(
        `"${url}" is not a room's address: write ws://HOST:PORT/rooms/NAME, ` +
          "with a name of 1 to 64 letters, digits, - and _",
      );
    }
    this.room = room;
    /** The host that last welcomed the client. */
    this.host = host;
    this.#given = [host, ...fallbacks];
    this.#secure = host.startsWith("wss:");
  }

  /** @param {string[]} hosts */
  learn(hosts) {
    this.#others = hosts;
  }

  /**
   * Whether a seat's token may go there. What began encrypted stays so.
   * @param {string} host
   */
  allows(host) {
    return !this.#secure || host.startsWith("wss:");
  }

  /**
   * Each host once, the likeliest first.
   * @param {boolean} doubted Whether the last host is better tried last.
   */
  hosts(doubted = false) {
    const rest = new Set([...this.#others, ...this.#given].filter((it) => this.allows(it)));
    rest.delete(this.host);
    return doubted ? [...rest, this.host] : [this.host, ...rest];
  }

  /** @param {string} host */
  urlAt(host) {
    return `${host.replace(/\/$/, "")}/rooms/${this.room}`;
  }
}
