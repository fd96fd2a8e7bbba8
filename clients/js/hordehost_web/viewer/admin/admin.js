// The panel on the right, which only the console's page has.

import { h } from "../dom.js";
import { roomList } from "../panels/entrance.js";
import { button, row, section } from "../panels/parts.js";
import { reasonOf, several } from "../words.js";
import { Api } from "./api.js";
import { Desk } from "./desk.js";

/** @import { App } from "../app.js" */
/** @import { Site } from "../site.js" */
/** @import { Visit } from "../visit.js" */
/**
 * @typedef {{ name: string, url: string, rooms: number, load?: number, draining?: boolean,
 *   error?: string }} Host
 */

const OVERVIEW_INTERVAL_MS = 1000;
const CODE_KEY = "hordehost.pairing";

export class Admin {
  isPaired;
  /** @type {{ hosts: Host[], rooms: any[] }} */
  overview = { hosts: [], rooms: [] };
  #api = new Api();
  #site;
  /** @type {Desk | null} */
  #desk = null;
  #isBusy = false;
  #trouble = "";

  /** @param {Site} site */
  constructor(site) {
    this.#site = site;
    this.isPaired = !site.pairing;
  }

  /** Pair as this tab did before a reload. Returns whether that worked. */
  async resume() {
    const code = this.isPaired ? "" : sessionStorage.getItem(CODE_KEY);
    if (code !== null) await this.pair(code).catch(() => sessionStorage.removeItem(CODE_KEY));
    return this.isPaired;
  }

  /** @param {string} code */
  async pair(code) {
    this.#api.code = code;
    this.overview = await this.#api.call("overview");
    sessionStorage.setItem(CODE_KEY, code);
    this.isPaired = true;
    setTimeout(this.#survey, OVERVIEW_INTERVAL_MS);
  }

  #survey = async () => {
    try {
      if (!document.hidden) this.overview = await this.#api.call("overview");
      this.#trouble = "";
    } catch (error) {
      this.#trouble = reasonOf(error);
    }
    setTimeout(this.#survey, OVERVIEW_INTERVAL_MS);
  };

  /** Where to ask for a room, and with what ticket and code. @param {string} room */
  async wayInto(room) {
    return this.#api.call(`rooms/${encodeURIComponent(room)}/way-in`, {});
  }

  /** @param {Visit | null} visit */
  attend(visit) {
    const isSameRoom = visit && visit.room === this.#desk?.visit.room;
    if (this.#desk && isSameRoom) {
      this.#desk.visit = visit;
      return;
    }
    this.#desk?.close();
    this.#desk = visit && new Desk(this.#api, visit);
  }

  /** @param {App} app @param {Visit} visit */
  view(app, visit) {
    const { rooms } = this.overview;
    return [
      this.#hosts(visit),
      section("Rooms", rooms.length, roomList(app, rooms)),
      ...(this.#desk?.view() ?? []),
    ];
  }

  /** @param {Visit} visit */
  #hosts(visit) {
    const { hosts } = this.overview;
    const { host: owner, status } = visit.client;
    const others = hosts.filter((host) => host.name !== owner && !host.error && !host.draining);
    const disabled = this.#isBusy || status !== "playing" || !others.length;
    const title = others.length ? "" : "No other host is ready";
    const act = (/** @type {string} */ action) => () => this.#act(visit, action);
    return section(
      "Hosts",
      hosts.length,
      this.#trouble && h("p.trouble", { role: "alert" }, this.#trouble),
      h(
        "div.rooms",
        {},
        hosts.map((host) => hostRow(host, host.name === owner)),
      ),
      h(
        "div.buttons",
        {},
        button("Migrate the room", act("migrate"), { disabled, title }),
        this.#site.demo &&
          button("Kill its host", act("kill"), { disabled, title, class: "danger" }),
      ),
    );
  }

  /** @param {Visit} visit @param {string} action */
  async #act(visit, action) {
    this.#isBusy = true;
    try {
      const { host } = await this.#api.call(`rooms/${visit.room}/${action}`, {});
      if (action === "kill") visit.news.warn(`${host} was killed, and will start again`);
      this.overview = await this.#api.call("overview");
    } catch (error) {
      visit.news.warn(reasonOf(error));
    }
    this.#isBusy = false;
  }
}

/** @param {Host} host @param {boolean} hasRoom */
function hostRow({ name, url, rooms, load = 0, draining, error }, hasRoom) {
  const figures = `${several(rooms, "room")} · ${Math.round(100 * load)}% load`;
  const light = h("i.dot", { class: error ? "danger" : draining ? "warning" : "good" });
  const state = error ? "down" : draining ? `draining · ${figures}` : figures;
  return row([light, name], state, { title: url, "aria-current": hasRoom && "true" });
}
