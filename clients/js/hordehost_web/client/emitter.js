/**
 * Listeners by name.
 * @template {Record<string, any>} Payloads What a listener to each name is given.
 */
export class Emitter {
  /** @type {Map<keyof Payloads, ReadonlyArray<(payload: any) => unknown>>} */
  #listeners = new Map();
  #names;

  /** @param {Iterable<string>} names */
  constructor(names) {
    this.#names = new Set(names);
  }

  /**
   * Listen. What a listener throws is logged, and keeps nothing from the others.
   * @template {keyof Payloads & string} Name
   * @param {Name} name
   * @param {(payload: Payloads[Name]) => unknown} listener
   * @returns {() => void} Stops listening.
   */
  on(name, listener) {
    if (!this.#names.has(name)) {
      const known = [...this.#names].sort().join(", ");
      throw new TypeError(`nothing is called "${name}"; choose from ${known}`);
    }
    // Lists are replaced, not changed, so that a listener may add or remove listeners.
    const current = () => this.#listeners.get(name) ?? [];
    this.#listeners.set(name, [...current(), listener]);
    return () => {
      const others = current().filter((each) => each !== listener);
      this.#listeners.set(name, others);
    };
  }

  /**
   * @protected
   * @param {keyof Payloads} name
   * @param {unknown} payload
   */
  emit(name, payload) {
    for (const listener of this.#listeners.get(name) ?? []) {
      try {
        listener(payload);
      } catch (error) {
        console.error(`hordehost: a listener to "${String(name)}" failed:`, error);
      }
    }
  }
}
