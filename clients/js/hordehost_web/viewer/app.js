// Which room the page is in, and how it gets from one to the next.

import { Client, Lobby, Refused, Suspended } from "../client/index.js";
import { ConsoleClient } from "./console.js";
import { reasonOf } from "./format.js";
import { UserInput } from "./input.js";
import { MapView } from "./map/map.js";
import { Saves } from "./saves.js";
import { Session } from "./session/session.js";
import { ownHost, THROUGH_CONSOLE } from "./site.js";

/** @import { Scenario } from "../client/index.js" */
/** @import { Site } from "./site.js" */
/** @typedef {(client: Client) => void} Prepare */

/** After these refusals, a save token is of no more use. */
const SAVE_IS_GONE = ["unknown_save", "save_used"];

export const ROOM_NAME = {
  pattern: "[A-Za-z0-9][\\w\\-]{0,63}",
  title: "A room's name has up to 64 letters, digits, - and _, and begins with a letter or a digit",
};

export class App {
  /** @type {Session | null} */
  session = null;
  /** What the user has typed. The ticket is kept nowhere else. */
  form = {
    name: "",
    room: new URLSearchParams(location.search).get("room") ?? "",
    code: "",
    ticket: "",
  };
  /** That of the last room. A page learns of a game's options only in a room. @type {Scenario | null} */
  lastScenario = null;
  /** The options that the user has set. @type {Record<string, unknown>} */
  chosen = {};
  saves = new Saves();
  isJoining = false;
  /** Why the last attempt or session ended. */
  errorText = "";
  wantsTicket = false;
  /** Whether a game's player has asked for the side panels. */
  wantsPanels = false;
  /** Called when the page enters or leaves a room. @type {(session: Session | null) => void} */
  onSession = () => {};

  /** @param {Site} site @param {HTMLCanvasElement} canvas */
  constructor(site, canvas) {
    this.map = new MapView(canvas);
    this.input = new UserInput(this.map);
    this.admin = site.console ? new ConsoleClient(site) : null;
    // Without this, each reload would hold one more seat for its grace period.
    addEventListener("pagehide", () => this.session?.client.leave());
  }

  /** Whether the user plays a game that has an interface of its own. */
  get playsGame() {
    return this.input.seat !== null && Boolean(this.session?.controls.isDescribed);
  }

  /** Whether the map has the whole page. */
  get isImmersed() {
    return this.playsGame && !this.wantsPanels;
  }

  /** Watch the room that the address names. One that is not open yet is no fault. */
  async watchFromUrl() {
    if (!this.form.room) return;
    const failure = await this.enter(this.form.room, true);
    if (failure instanceof Refused && failure.code === "no_such_room") this.errorText = "";
  }

  /** What to open a room with, or to ask of one. */
  get wanted() {
    const given = Object.entries(this.chosen).filter(([, value]) => value !== undefined);
    return given.length
      ? { scenario: this.lastScenario?.name, options: Object.fromEntries(given) }
      : {};
  }

  /** @param {string} room @param {boolean} spectate @param {App["wanted"]} wanted */
  enter(room, spectate, wanted = {}) {
    return this.#join(async (prepare) => {
      if (!new RegExp(`^${ROOM_NAME.pattern}$`).test(room)) throw new Error(ROOM_NAME.title);
      const code = history.state?.room === room ? history.state.code : null;
      const options = { ...this.#identity(), ...wanted, spectate, code };
      let host = ownHost();
      if (this.admin) {
        const info = await this.admin.joinInfo(room);
        host = info.host;
        Object.assign(options, THROUGH_CONSOLE, { hosts: info.hosts, code: info.code });
        if (spectate) options.ticket = info.ticket;
      }
      prepare(new Client(`${host}/rooms/${room}`, options));
    });
  }

  /** That of the host that serves the page, or of the console's hosts. */
  lobby() {
    const options = { ...this.#identity(), ...this.wanted };
    if (!this.admin) return new Lobby(ownHost(), options);
    const hosts = this.admin.overview.hosts.map(({ url }) => url);
    if (!hosts.length) throw new Error("no host is running");
    return new Lobby(hosts[0], { ...options, ...THROUGH_CONSOLE, hosts });
  }

  /** The token is kept until a host says that it is spent. @param {string} token */
  async resume(token) {
    const failure = await this.enterByLobby((lobby, prepare) => lobby.resume(token, prepare));
    if (failure instanceof Refused && SAVE_IS_GONE.includes(failure.code)) this.saves.forget(token);
    if (!failure) this.session?.client.on("saved", () => this.saves.forget(token));
  }

  /** @param {(lobby: Lobby, prepare: Prepare) => Promise<unknown>} ask */
  enterByLobby(ask) {
    return this.#join((prepare) => ask(this.lobby(), prepare));
  }

  /** @param {Error | null} cause */
  leave(cause = null) {
    this.errorText = cause instanceof Suspended && cause.save ? "" : (cause?.message ?? "");
    this.#switchTo(null);
  }

  #identity() {
    return { name: this.form.name.trim() || "Guest", ticket: this.form.ticket.trim() || null };
  }

  /**
   * The old session lasts until the new one has begun, so a refusal costs nothing.
   * @param {(prepare: Prepare) => Promise<unknown>} makeClient
   * @returns {Promise<unknown>} What went wrong, if anything did.
   */
  async #join(makeClient) {
    if (this.isJoining) return;
    this.isJoining = true;
    this.errorText = "";
    try {
      /** A quick join may try several rooms. @type {Session[]} */
      const tried = [];
      await makeClient((client) => {
        client.on("saved", (token) => this.saves.keep(token, saveTitle(client)));
        tried.unshift(new Session(client));
      });
      const [session] = tried;
      await session.begin();
      this.#switchTo(session);
      session.client.closed.then((error) => this.session === session && this.leave(error));
    } catch (error) {
      this.wantsTicket ||= error instanceof Refused && error.code.includes("ticket");
      if (this.session) this.session.log.warn(reasonOf(error));
      else this.errorText = reasonOf(error);
      return error;
    } finally {
      this.isJoining = false;
    }
  }

  /** @param {Session | null} session */
  #switchTo(session) {
    this.session?.client.leave();
    this.session = session;
    if (session && session.client.scenario.name !== this.lastScenario?.name) this.chosen = {};
    this.lastScenario = session?.client.scenario ?? this.lastScenario;
    this.map.show(session);
    this.onSession(session);
    this.input.seat = session?.client.seat ?? null;
    this.input.controls = session?.controls ?? null;
    session?.client.drive(() => {
      const held = session.client.room.latest("weapon_changed", session.client.seat ?? -1);
      return this.session === session ? this.input.read(held?.carried ?? []) : null;
    });
    this.form.room = session?.room ?? this.form.room;
    // A private room's code outlasts a reload here, where no address or log shows it.
    const state = session && { room: session.room, code: session.client.code };
    history.replaceState(state, "", session ? `?room=${session.room}` : location.pathname);
    document.title = session ? `${session.room} · hordehost` : "hordehost";
  }
}

/** @param {Client} client */
function saveTitle({ scenario, me }) {
  return [...new Set([scenario.name, scenario.level]), me?.name].filter(Boolean).join(" · ");
}
