// The save tokens that this browser keeps.

/** @typedef {{ token: string, title: string, savedMs: number }} Save */

const KEY = "hordehost.saves";
const SAVES_MAX = 20;

export class Saves {
  /** Newest first. They last as long as the page where the browser stores nothing. @type {Save[]} */
  all = [];

  constructor() {
    this.#read();
    addEventListener("storage", () => this.#read());
  }

  /** @param {string} token @param {string} title */
  keep(token, title) {
    this.#write([{ token, title, savedMs: Date.now() }, ...this.#without(token)]);
  }

  /** @param {string} token */
  forget(token) {
    this.#write(this.#without(token));
  }

  /** Another tab may have written since. @param {string} token */
  #without(token) {
    this.#read();
    return this.all.filter((save) => save.token !== token);
  }

  #read() {
    try {
      const stored = JSON.parse(localStorage.getItem(KEY) ?? "[]");
      this.all = stored.filter((/** @type {any} */ save) => typeof save?.token === "string");
    } catch (error) {
      console.warn("hordehost: the saves could not be read:", error);
    }
  }

  /** @param {Save[]} saves */
  #write(saves) {
    this.all = saves.slice(0, SAVES_MAX);
    try {
      localStorage.setItem(KEY, JSON.stringify(this.all));
    } catch (error) {
      console.warn("hordehost: the saves could not be stored:", error);
    }
  }
}
