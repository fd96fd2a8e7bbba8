// The pieces that panels are made of.

import { h } from "./dom.js";
import { clamped } from "./map/painter.js";

/** @import { Part, Props } from "./dom.js" */

/** @param {string} title @param {Part} aside @param {...(Part | Part[])} children */
export const section = (title, aside, ...children) =>
  h(
    "section",
    { id: title.toLowerCase().replaceAll(" ", "-"), "aria-label": title },
    h("h2", {}, title, h("span", {}, aside)),
    ...children,
  );

/** @param {number} share @param {string} [colour] */
export const meter = (share, colour = "") =>
  h("div.meter", {}, h("div", { style: { width: `${100 * clamped(share)}%`, color: colour } }));

/** @param {string} label @param {Part} value */
export const stat = (label, value) =>
  h("div.stat", { title: label }, h("b", {}, value), h("span", {}, label));

/** @param {string} text @param {() => unknown} onclick @param {Props} props */
export const button = (text, onclick, props = {}) =>
  h("button", { type: "button", onclick, ...props }, text);

/** @param {string} colour */
export const dot = (colour) => h("i.dot", { style: { color: colour } });

/**
 * A name on the left, and a figure on the right.
 * @param {Part | Part[]} left @param {Part} right
 */
export const row = (left, right, props = {}) =>
  h("div.row", props, h("span.name", {}, left), h("span.value", {}, right));

/**
 * @param {string} label @param {string[]} options @param {string} value
 * @param {(value: string) => unknown} choose
 */
export const select = (label, options, value, choose) =>
  h(
    "select",
    {
      "aria-label": label,
      value: options.includes(value) ? value : options[0],
      oninput: (/** @type {any} */ { target }) => choose(target.value),
    },
    options.map((option) => h("option", { value: option }, option)),
  );

/** @param {string} value @param {(value: string) => unknown} change @param {Props} props */
export const field = (value, change, props) =>
  h("input", {
    value,
    oninput: (/** @type {any} */ { target }) => change(target.value),
    autocomplete: "off",
    spellcheck: "false",
    ...props,
  });

/** @param {Props} props @param {() => unknown} submit @param {...(Part | Part[])} children */
export function form(props, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { ...props, onsubmit }, ...children);
}
