// Each director's phase and figures over about the last minute.

import { h } from "../dom.js";
import { figure, spaced } from "../format.js";
import { row } from "../widgets.js";

/** @import { Tag } from "../dom.js" */
/** @typedef {{ phase: string, figures: Map<string, number> }} Sample */

const SAMPLES = 120;
const HEIGHT = 30;
const CHARTS_MAX = 4;
/** These come first, of those that a director has. */
const SHOWN_FIRST = ["population", "bank", "budget", "intensity", "stress", "multiplier"];
const COLOURS = ["#ff7a59", "#ffd166", "#c77dff", "#4cc9f0", "#5eead4", "#ef476f", "#93b4ff"];

export class Charts {
  /** By spawner. @type {Map<string, Sample[]>} */
  #samples = new Map();
  /** In the order in which they were met, which gives them their colours. @type {string[]} */
  #phases = [];

  /** @param {{ spawners: any[], dials: Record<string, object> }} inspected */
  sample({ spawners, dials }) {
    for (const { spawner, phase, alive } of spawners) {
      const figures = numbersOf({ population: alive, ...dials?.[spawner] });
      const earlier = this.#samples.get(spawner)?.slice(1 - SAMPLES) ?? [];
      this.#samples.set(spawner, [...earlier, { phase, figures }]);
      if (!this.#phases.includes(phase)) this.#phases.push(phase);
    }
  }

  /** @param {string} spawner */
  view(spawner) {
    const samples = this.#samples.get(spawner) ?? [];
    const last = samples.at(-1);
    if (!last) return [];
    const names = [...new Set([...SHOWN_FIRST, ...last.figures.keys()])]
      .filter((name) => last.figures.has(name) && name !== "run")
      .slice(0, CHARTS_MAX);
    return [
      chart("phase", spaced(last.phase), "band", this.#bands(samples)),
      ...names.map((name, index) => {
        const values = samples.map(({ figures }) => figures.get(name) ?? 0);
        const now = figure(last.figures.get(name) ?? 0);
        return chart(spaced(name), now, "", curve(values, COLOURS[index]));
      }),
    ];
  }

  /** One for each run of samples in the same phase. @param {Sample[]} samples */
  #bands(samples) {
    const starts = [...samples.keys()].filter((at) => samples[at].phase !== samples[at - 1]?.phase);
    return starts.map((at, index) => {
      const { phase } = samples[at];
      const fill = COLOURS[(this.#phases.indexOf(phase) + 3) % COLOURS.length];
      const width = (starts[index + 1] ?? samples.length) - at;
      const x = SAMPLES - samples.length + at;
      return h("rect", { x, width, height: HEIGHT, fill }, h("title", {}, spaced(phase)));
    });
  }
}

/** Of a figure that each player has, the highest. @param {object} dials */
function numbersOf(dials) {
  /** @type {Map<string, number>} */
  const numbers = new Map();
  for (const [name, value] of Object.entries(dials)) {
    const each = value && typeof value === "object" ? Object.values(value) : [value];
    if (each.length && each.every(Number.isFinite)) numbers.set(name, Math.max(...each));
  }
  return numbers;
}

/** @param {string} name @param {string} now @param {string} kind @param {Tag[]} shapes */
function chart(name, now, kind, shapes) {
  const frame = { viewBox: `0 0 ${SAMPLES} ${HEIGHT}`, preserveAspectRatio: "none", class: kind };
  return h("div.chart", { title: name }, row(name, now), h("svg", frame, shapes));
}

/**
 * From zero to its own peak, with the latest on the right.
 * @param {number[]} values @param {string} colour
 */
function curve(values, colour) {
  const peak = Math.max(...values, 1e-9);
  const left = SAMPLES - values.length + 1;
  const points = values.map((value, at) => {
    return `${left + at} ${(HEIGHT - 1 - ((HEIGHT - 3) * value) / peak).toFixed(1)}`;
  });
  const line = `M${points.join("L")}`;
  return [
    h("path.area", { d: `${line}V${HEIGHT}H${left}Z`, fill: colour }),
    h("path.line", { d: line, stroke: colour }),
  ];
}
