// Which room the page is in, and how it gets from one to the next.

import { Client, Lobby, Refused } from "../client/index.js";
import { Admin } from "./admin/admin.js";
import { Controls } from "./controls.js";
import { MapView } from "./map/map.js";
import { ownHost, THROUGH_CONSOLE } from "./site.js";
import { Visit } from "./visit.js";
import { reasonOf } from "./words.js";

/** @import { Site } from "./site.js" */
/** @typedef {(client: Client) => void} Prepare */

export class App {
  /** @type {Visit | null} */
  visit = null;
  /** What the user has typed. The ticket is kept nowhere else. */
  form = {
    name: "",
    room: new URLSearchParams(location.search).get("room") ?? "",
    code: "",
    ticket: "",
  };
  isJoining = false;
  /** Why the last attempt or visit ended. */
  trouble = "";
  wantsTicket = false;

  /** @param {Site} site @param {HTMLCanvasElement} canvas */
  constructor(site, canvas) {
    this.map = new MapView(canvas);
    this.controls = new Controls(this.map);
    this.admin = site.console ? new Admin(site) : null;
    // Without this, each reload would hold one more seat for its grace period.
    addEventListener("pagehide", () => this.visit?.client.leave());
  }

  /** Watch the room that the address names. One that is not open yet is no fault. */
  async arrive() {
    if (!this.form.room) return;
    const failure = await this.enter(this.form.room, true);
    if (failure instanceof Refused && failure.code === "no_such_room") this.trouble = "";
  }

  /** @param {string} room @param {boolean} spectate */
  enter(room, spectate) {
    return this.#join(async (prepare) => {
      const code = history.state?.room === room ? history.state.code : null;
      const options = { ...this.#identity(), spectate, code };
      let host = ownHost();
      if (this.admin) {
        const way = await this.admin.wayInto(room);
        host = way.host;
        Object.assign(options, THROUGH_CONSOLE, { hosts: way.hosts, code: way.code });
        if (spectate) options.ticket = way.ticket;
      }
      prepare(new Client(`${host}/rooms/${room}`, options));
    });
  }

  /** That of the host that serves the page. */
  lobby() {
    return new Lobby(ownHost(), this.#identity());
  }

  /** @param {(lobby: Lobby, prepare: Prepare) => Promise<unknown>} ask */
  enterByLobby(ask) {
    return this.#join((prepare) => ask(this.lobby(), prepare));
  }

  /** @param {Error | null} cause */
  leave(cause = null) {
    this.trouble = cause?.message ?? "";
    this.#switchTo(null);
  }

  #identity() {
    return { name: this.form.name.trim() || "Guest", ticket: this.form.ticket.trim() || null };
  }

  /**
   * The old visit lasts until the new one has begun, so a refusal costs nothing.
   * @param {(prepare: Prepare) => Promise<unknown>} makeClient
   * @returns {Promise<unknown>} What went wrong, if anything did.
   */
  async #join(makeClient) {
    if (this.isJoining) return;
    this.isJoining = true;
    this.trouble = "";
    try {
      /** A quick join may try several rooms. @type {Visit[]} */
      const tried = [];
      await makeClient((client) => tried.unshift(new Visit(client)));
      const [visit] = tried;
      await visit.begin();
      this.#switchTo(visit);
      visit.client.closed.then((error) => this.visit === visit && this.leave(error));
    } catch (error) {
      this.wantsTicket ||= error instanceof Refused && error.code.includes("ticket");
      if (this.visit) this.visit.news.warn(reasonOf(error));
      else this.trouble = reasonOf(error);
      return error;
    } finally {
      this.isJoining = false;
    }
  }

  /** @param {Visit | null} visit */
  #switchTo(visit) {
    this.visit?.client.leave();
    this.visit = visit;
    this.map.show(visit);
    this.admin?.attend(visit);
    this.controls.seat = visit?.client.seat ?? null;
    visit?.client.drive(() => {
      const held = visit.client.room.latest("weapon_changed", visit.client.seat ?? -1);
      return this.visit === visit ? this.controls.read(held?.carried ?? []) : null;
    });
    this.form.room = visit?.room ?? this.form.room;
    // A private room's code outlasts a reload here, where no address or log shows it.
    const state = visit && { room: visit.room, code: visit.client.code };
    history.replaceState(state, "", visit ? `?room=${visit.room}` : location.pathname);
    document.title = visit ? `${visit.room} · hordehost` : "hordehost";
  }
}
