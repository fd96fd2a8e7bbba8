// What the directors decided and why, newest first.

import { h } from "../dom.js";
import { clock, count, pairs, spaced } from "../format.js";
import { field, section } from "../widgets.js";

/**
 * @typedef {{ director: string, time: string, action: string, reason: string, inputs: string
 * }} Line
 */

const KEPT_MAX = 2000;
const SHOWN_MAX = 60;

export class Decisions {
  /** @type {Line[]} */
  #lines = [];
  #filter = "";
  /** What is shown while the pointer is over it, so that it can be read. @type {Line[] | null} */
  #held = null;

  /** @param {any} line A decision, or the console's word on the stream. */
  add({ t, director = "", action = "", reason, inputs = {}, notice, missed }) {
    this.#lines.push({
      director,
      time: t === undefined ? "" : clock(t),
      action: spaced(action),
      reason: reason ?? notice ?? `${count(missed)} decisions were missed`,
      inputs: pairs(inputs),
    });
    if (this.#lines.length > KEPT_MAX) this.#lines.splice(0, KEPT_MAX / 4);
  }

  /** @param {string} spawner */
  view(spawner) {
    const wanted = this.#filter.toLowerCase();
    const lines =
      this.#held ??
      this.#lines
        .filter(({ director }) => !director || director === spawner)
        .filter((line) => !wanted || Object.values(line).join(" ").toLowerCase().includes(wanted))
        .slice(-SHOWN_MAX)
        .reverse();
    const filter = (/** @type {string} */ text) => {
      this.#filter = text;
    };
    const hold = (/** @type {Line[] | null} */ held) => () => {
      this.#held = held;
    };
    return section(
      "Decisions",
      field(this.#filter, filter, { placeholder: "Filter", "aria-label": "Filter decisions" }),
      h("ol", { onpointerenter: hold(lines), onpointerleave: hold(null) }, lines.map(entry)),
    );
  }
}

/** @param {Line} line */
function entry({ time, action, reason, inputs }) {
  return h(
    "li",
    { title: inputs },
    h("span.clock", {}, time),
    h("div", {}, h("p", {}, h("b", {}, action), ` ${reason}`), h("code", {}, inputs)),
  );
}
