// The lines that a game shows for a moment, in the middle of the map.

import { h } from "../dom.js";
import { NOTICE } from "../elements.js";

/** @import { Client } from "../../client/index.js" */

const LINES_MAX = 3;
const SHOWN_MS = 4000;
const TONES = ["good", "warning", "danger"];

export class Notices {
  /** @type {{ text: string, tone: string, untilMs: number }[]} */
  #lines = [];

  /** @param {Client} client */
  constructor(client) {
    /** @param {{ name: string, data: any }} sent */
    const take = ({ name, data }) => name === NOTICE && this.add(String(data?.text), data?.tone);
    client.on("notice", take);
    client.on("custom", take);
  }

  /** One that shows already is not shown twice. @param {string} text @param {string} tone */
  add(text, tone) {
    const others = this.#lines.filter((line) => line.text !== text);
    const line = { text, tone, untilMs: performance.now() + SHOWN_MS };
    this.#lines = [...others, line].slice(-LINES_MAX);
  }

  view() {
    const lines = this.#lines.filter(({ untilMs }) => untilMs > performance.now());
    const rows = lines.map(({ text, tone }) =>
      h("p", { class: TONES.includes(tone) && tone }, text),
    );
    return h("div", { id: "notices", role: "status" }, rows);
  }
}
