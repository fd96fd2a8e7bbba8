/**
 * Listeners by name.
 * @template {Record<string, any>} News What a listener to each name is given.
 */
export class Emitter {
  /** @type {Map<keyof News, ReadonlyArray<(news: any) => unknown>>} */
  #listeners = new Map();
  #names;

  /** @param {Iterable<string>} names */
  constructor(names) {
    this.#names = new Set(names);
  }

  /**
   * Listen. What a listener throws is logged, and keeps nothing from the others.
   * @template {keyof News & string} Name
   * @param {Name} name
   * @param {(news: News[Name]) => unknown} listener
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
   * @param {keyof News} name
   * @param {unknown} news
   */
  emit(name, news) {
    for (const listener of this.#listeners.get(name) ?? []) {
      try {
        listener(news);
      } catch (error) {
        console.error(`hordehost: a listener to "${String(name)}" failed:`, error);
      }
    }
  }
}
