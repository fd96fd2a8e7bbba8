// The parts of the join dialog for a run: the options of a new one, and the saves of old ones.

import { h } from "../dom.js";
import { spaced } from "../format.js";
import { button, row, select } from "../widgets.js";

/** @import { App } from "../app.js" */
/** @typedef {{ choices: string[] | null, min: number | null, max: number | null, default: any }} Option */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

/** @param {App} app */
export function optionFields({ lastScenario, chosen }) {
  /** @type {[string, Option][]} */
  const options = Object.entries(lastScenario?.options ?? {});
  const fields = options.map(([name, option]) => {
    const choose = (/** @type {unknown} */ value) => Object.assign(chosen, { [name]: value });
    return row(spaced(name), optionInput(spaced(name), option, chosen[name], choose));
  });
  const title = h("h2", {}, "Options of a new room");
  return fields.length > 0 && h("div", { id: "options" }, title, fields);
}

/**
 * @param {string} label @param {Option} option @param {any} chosen
 * @param {(value: unknown) => unknown} choose
 */
function optionInput(label, { choices, min, max, default: usual }, chosen, choose) {
  if (choices) return select(label, choices, chosen ?? usual ?? "", choose);
  if (min === null) {
    const onchange = (/** @type {any} */ { target }) => choose(target.checked);
    return h("input", {
      type: "checkbox",
      "aria-label": label,
      checked: chosen ?? usual,
      onchange,
    });
  }
  const oninput = (/** @type {any} */ { target }) =>
    choose(target.value === "" ? undefined : target.valueAsNumber);
  const [value, placeholder] = [String(chosen ?? ""), usual ?? min];
  return h("input", { type: "number", "aria-label": label, min, max, value, placeholder, oninput });
}

/** @param {App} app */
export function savedRuns(app) {
  const rows = app.saves.all.map(({ token, title, savedMs }) =>
    h(
      "div.row",
      {},
      h("span.name", {}, title, h("p.hint", {}, WHEN.format(savedMs))),
      h(
        "div.buttons",
        {},
        button("Resume", () => app.resume(token), { class: "primary", disabled: app.isJoining }),
        button("Forget", () => app.saves.forget(token)),
      ),
    ),
  );
  return rows.length > 0 && h("div", { id: "saves" }, h("h1", {}, "Saved games"), rows);
}
