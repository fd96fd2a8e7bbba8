// The bar that pauses, speeds up and seeks in a recording.

import { h } from "../dom.js";
import { clock } from "../format.js";
import { button, select } from "../widgets.js";

/** @import { Client } from "../../client/index.js" */

const SPEEDS = ["0.25×", "0.5×", "1×", "2×", "4×", "8×", "16×"];

export class ReplayControls {
  #client;
  #request;
  #state = { paused: false, speed: 1 };
  /** Where the slider is being held. @type {number | null} */
  #heldTick = null;

  /** @param {Client} client @param {Client["request"]} request */
  constructor(client, request) {
    this.#client = client;
    this.#request = request;
    const onKey = (/** @type {KeyboardEvent} */ { code, target, repeat }) => {
      const isIdle = target instanceof Element && target.matches("body, [type=range]");
      if (code === "Space" && isIdle && !repeat) this.#toggle();
    };
    addEventListener("keydown", onKey);
    client.closed.then(() => removeEventListener("keydown", onKey));
  }

  /** At its last tick a recording pauses by itself. */
  get #isPaused() {
    const { room, scenario } = this.#client;
    return this.#state.paused || room.tick >= scenario.replay.last_tick;
  }

  #toggle() {
    this.#set({ paused: !this.#isPaused });
  }

  /** @param {{ paused?: boolean, speed?: number, tick?: number }} wanted */
  async #set(wanted) {
    this.#state = (await this.#request("replay", wanted)) ?? this.#state;
    this.#client.speed = this.#state.speed;
    if (this.#heldTick === wanted.tick) this.#heldTick = null;
  }

  view() {
    const { room, scenario } = this.#client;
    const { first_tick: min, last_tick: max } = scenario.replay;
    const tick = this.#heldTick ?? room.tick;
    /** @param {number} by */
    const step = (by) => this.#set({ paused: true, tick: Math.max(min, Math.min(max, tick + by)) });
    const slider = h("input", {
      type: "range",
      "aria-label": "Tick",
      min,
      max,
      value: String(tick),
      oninput: (/** @type {any} */ { target }) => {
        this.#heldTick = target.valueAsNumber;
      },
      onchange: (/** @type {any} */ { target }) => this.#set({ tick: target.valueAsNumber }),
    });
    return h(
      "div.card.dock",
      { id: "replay" },
      button(this.#isPaused ? "Play" : "Pause", () => this.#toggle(), { class: "primary" }),
      button("‹", () => step(-1), { title: "One tick back", "aria-label": "One tick back" }),
      button("›", () => step(1), { title: "One tick on", "aria-label": "One tick on" }),
      h("div.track", {}, h("div.marks", {}, this.#marks()), slider),
      h(
        "span.clock",
        {},
        `${clock(tick / scenario.tick_rate)} / ${clock(max / scenario.tick_rate)}`,
      ),
      select("Speed", SPEEDS, `${this.#state.speed}×`, (speed) =>
        this.#set({ speed: Number.parseFloat(speed) }),
      ),
    );
  }

  #marks() {
    const { first_tick, last_tick, marks } = this.#client.scenario.replay;
    return marks.map((/** @type {any} */ { tick, text }) => {
      const left = `${(100 * (tick - first_tick)) / (last_tick - first_tick || 1)}%`;
      return button("", () => this.#set({ tick }), { title: text, style: { left } });
    });
  }
}
