// Has the game load each level that its room is in, and then tells the host.

/** @import { Scenario } from "./codecs.js" */
/** @import { Room } from "./room.js" */

/**
 * @callback OnLevel
 * @param {Scenario} scenario As of the level.
 * @param {AbortSignal} outdated Aborts when the room leaves the level, or the client ends.
 * @returns {unknown} The level is loaded once this has resolved.
 */

export class LevelLoader {
  /** @type {Set<OnLevel>} */
  callbacks = new Set();
  #room;
  #report;
  /** @type {{ id: string, isLoaded: boolean, control: AbortController } | null} */
  #level = null;

  /**
   * @param {Room} room
   * @param {() => void} report Tells the host, if it is waiting to hear.
   */
  constructor(room, report) {
    this.#room = room;
    this.#report = report;
  }

  /**
   * Call it after each snapshot, since one follows each travel.
   * @param {Promise<unknown>} own What the client itself is loading.
   */
  follow(own) {
    if (this.#level?.id !== this.#room.levelId) this.#load(own);
    else if (this.#level.isLoaded) this.#report(); // The room may have been rewound.
  }

  stop() {
    this.#level?.control.abort();
    this.#level = null;
  }

  /** @param {Promise<unknown>} own */
  async #load(own) {
    this.stop();
    const { levelId: id, scenario } = this.#room;
    const level = { id, isLoaded: false, control: new AbortController() };
    const { signal } = level.control;
    this.#level = level;
    try {
      await Promise.all([own, ...[...this.callbacks].map(async (load) => load(scenario, signal))]);
    } catch (error) {
      if (signal.aborted) return;
      console.error("hordehost: the level could not be loaded:", error);
      return this.stop(); // The next snapshot tries again.
    }
    level.isLoaded = true;
    if (!signal.aborted && id === this.#room.levelId) this.#report();
  }
}
