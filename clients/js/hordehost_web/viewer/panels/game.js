// A game's own interface, as its rules describe it.

import { h } from "../dom.js";
import { clock, count, spaced } from "../format.js";
import { known } from "../map/places.js";
import { meter } from "../widgets.js";

/** @import { Element, Elements } from "../elements.js" */
/** @import { Session } from "../session/session.js" */

/** @param {{ color?: string }} element */
const colourOf = ({ color }) => (color ? known(color) : "");

/** What the whole room shares, at the top of the map. @param {Session} session */
export function roomStatus(session) {
  const { elements } = session.controls;
  const running = elements
    .ofType("countdown")
    .filter(({ ends_tick = 0 }) => ends_tick > session.client.room.tick);
  const countdowns = running.map(({ label, ends_tick = 0 }) =>
    h("div.counter", {}, h("span", {}, label), h("b", {}, clock(session.secondsUntil(ends_tick)))),
  );
  const objectives = elements
    .ofType("objective")
    .map(({ label }) => label && h("p.objective", {}, label));
  return [
    h("div.counters", {}, objectives, countdowns, counters(elements, false)),
    ...bars(elements, false),
  ];
}

/** What is the player's own, above their health. @param {Session} session */
export function playerControls(session) {
  const { elements, prompts } = session.controls;
  return [
    h(
      "div",
      { id: "prompts" },
      prompts.map((prompt) => h("p.prompt", {}, offer(elements, prompt))),
    ),
    choice(session),
    h("div.counters", { id: "belt" }, counters(elements, true), actions(session)),
    h("div", { id: "own-bars" }, bars(elements, true)),
  ];
}

/** @param {Elements} elements @param {string} type @param {boolean} personal */
const chosen = (elements, type, personal) =>
  elements.ofType(type).filter((each) => elements.isPersonal(each) === personal);

/** @param {Elements} elements @param {boolean} personal */
function counters(elements, personal) {
  return chosen(elements, "counter", personal).map((counter) => {
    const figure = count(elements.number(counter.value));
    const style = { color: colourOf(counter) };
    return h("div.counter", {}, h("span", {}, counter.label), h("b", { style }, figure));
  });
}

/** @param {Elements} elements @param {boolean} personal */
function bars(elements, personal) {
  return chosen(elements, "bar", personal).map((bar) => {
    const fill = elements.fill(bar);
    if (!fill) return null;
    const [value, maximum] = fill;
    const figures = maximum === 1 ? "" : fill.map((each) => count(Math.ceil(each))).join(" / ");
    const colour = colourOf(bar) || (bar.of?.enemy ? "var(--danger)" : "");
    return h(
      "div.bar",
      {},
      h("b.name", {}, bar.label),
      meter(value / maximum, colour),
      h("span.value", {}, figures),
    );
  });
}

/** @param {Session} session */
function actions({ controls }) {
  return controls.elements.ofType("action").map((action) =>
    h(
      "button.action",
      {
        type: "button",
        title: action.aim && "Hold the key to aim, and let go",
        "aria-pressed": String(controls.aiming?.name === action.name),
        onclick: () => controls.begin(action),
      },
      offer(controls.elements, action),
    ),
  );
}

/** A key, what it does, and its price. @param {Elements} elements @param {Element} element */
function offer(elements, element) {
  const { key, label, price, currency = "" } = element;
  // What costs one of something is used up, like a medkit, so its stock says more than its price.
  const cost = price === 1 ? `×${count(elements.number(currency))}` : count(price ?? 0);
  const props = { class: !elements.affords(element) && "danger", title: spaced(currency) };
  return [h("kbd", {}, key), h("span", {}, label), price ? h("b.price", props, cost) : null];
}

/** @param {Session} session */
function choice({ controls }) {
  const { label, cards } = controls.choice ?? {};
  if (!cards) return null;
  const buttons = cards.map((card, place) =>
    h(
      "button",
      { type: "button", style: { "--card": colourOf(card) }, onclick: () => controls.pick(card) },
      h("b", {}, h("kbd", {}, place + 1), card.title),
      h("span", {}, card.text),
    ),
  );
  return h("div", { id: "cards" }, h("h1", {}, label), h("div", {}, buttons));
}
