// A form for each request that the game's own rules take from players.

import { h } from "../dom.js";
import { plain, spaced } from "../format.js";
import { field, form, section, select } from "../widgets.js";

/** @import { Client } from "../../client/index.js" */
/** @import { EventLog } from "./event-log.js" */
/** @typedef {Record<string, "text" | "json" | unknown[]>} Arguments */

export class RequestForms {
  #client;
  #request;
  #log;
  /** By request and argument. @type {Map<string, string>} */
  #typed = new Map();

  /** @param {Client} client @param {Client["request"]} request @param {EventLog} log */
  constructor(client, request, log) {
    this.#client = client;
    this.#request = request;
    this.#log = log;
  }

  view() {
    const { seat, scenario } = this.#client;
    const forms = Object.entries(scenario.messages ?? {}).map(([name, args]) =>
      form(
        { class: "buttons" },
        () => this.#send(name, args),
        h("button", {}, spaced(name)),
        Object.entries(args).map(([arg, takes]) => this.#input(name, arg, takes)),
      ),
    );
    return seat !== null && forms.length > 0 && section("Requests", null, forms);
  }

  /** @param {string} name @param {string} arg @param {Arguments[string]} takes */
  #input(name, arg, takes) {
    const text = this.#typed.get(`${name} ${arg}`) ?? "";
    const keep = (/** @type {string} */ value) => this.#typed.set(`${name} ${arg}`, value);
    if (Array.isArray(takes)) return select(arg, takes.map(plain), text, keep);
    return field(text, keep, { placeholder: arg, "aria-label": arg });
  }

  /** @param {string} name @param {Arguments} args */
  async #send(name, args) {
    const values = Object.entries(args).map(([arg, takes]) => [
      arg,
      parsed(this.#typed.get(`${name} ${arg}`) ?? "", takes),
    ]);
    const result = await this.#request(name, Object.fromEntries(values));
    if (result !== undefined) this.#log.add(`${spaced(name)}: ${plain(result ?? "done")}`);
  }
}

/**
 * A blank is left out, and what is not JSON goes as text, for the host to say what it wants.
 * @param {string} text @param {Arguments[string]} takes
 */
function parsed(text, takes) {
  if (Array.isArray(takes)) return takes[Math.max(0, takes.map(plain).indexOf(text))];
  try {
    return takes === "json" ? JSON.parse(text) : text || undefined;
  } catch {
    return text || undefined;
  }
}
