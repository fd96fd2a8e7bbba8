// The card that shows while the page is in no room: pairing, and the choice of a room.

import { ROOM_NAME } from "../app.js";
import { h, pause } from "../dom.js";
import { reasonOf, several } from "../format.js";
import { button, field, form, row } from "../widgets.js";
import { optionFields, savedRuns } from "./runs.js";

/** @import { App } from "../app.js" */
/**
 * @typedef {{ room: string, scenario: string, players?: number, state?: string,
 *   reason?: string }} Listed
 */

const LISTED_MAX = 50;
const LIST_INTERVAL_MS = 3000;
const UNPLAYABLE = ["damaged", "unreadable", "quarantined"];
const SET_ASIDE = "A newer room has its name, so only those who were in it can return";

export class JoinDialog {
  #app;
  #code = "";
  /** A host's public rooms. @type {Listed[]} */
  #public = [];

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  async open() {
    const app = this.#app;
    if (app.admin && !(await app.admin.resume())) return;
    await app.watchFromUrl();
    if (app.admin) return;
    for (;;) {
      await this.#list();
      await pause(LIST_INTERVAL_MS);
    }
  }

  async #list() {
    if (this.#app.session || document.hidden) return;
    const listing = this.#app.lobby().list();
    // A host that wants a ticket lists nothing, and says so when a room is tried.
    this.#public = (await listing.catch(() => null))?.rooms ?? [];
  }

  view() {
    const { admin, errorText } = this.#app;
    return h(
      "div.card.join-dialog",
      { role: "dialog", "aria-label": "Choose a room" },
      (!admin || admin.isPaired) && savedRuns(this.#app),
      admin && !admin.isPaired ? this.#pairing() : this.#choice(),
      !admin && lobbyChoices(this.#app),
      errorText && h("p.error", { role: "alert" }, errorText),
    );
  }

  #pairing() {
    const app = this.#app;
    const pair = async () => {
      try {
        await app.admin?.pair(this.#code);
        app.errorText = "";
        await app.watchFromUrl();
      } catch (error) {
        app.errorText = reasonOf(error);
      }
    };
    const props = { id: "code", placeholder: "XXXX-XXXX-XXXX", pattern: "[A-Za-z0-9 \\-]+" };
    const type = (/** @type {string} */ code) => {
      this.#code = code;
    };
    return form(
      { id: "pairing" },
      pair,
      h("h1", {}, "Pair this browser"),
      h(
        "label",
        {},
        "The code that the console printed",
        field(this.#code, type, { ...props, required: true, autofocus: true }),
      ),
      h("button.primary", {}, "Pair"),
    );
  }

  #choice() {
    const app = this.#app;
    const { form: typed, isJoining: disabled } = app;
    /** @type {Listed[]} */
    const rooms = app.admin?.overview.rooms ?? this.#public;
    const watch = (/** @type {any} */ { target }) =>
      target.form.reportValidity() && app.enter(typed.room, true);
    return form(
      { id: "choice" },
      () => app.enter(typed.room, false, app.wanted),
      h("h1", {}, "Enter a room"),
      h(
        "label",
        {},
        "Room",
        bound(app, "room", {
          ...ROOM_NAME,
          required: true,
          autofocus: true,
          placeholder: "A new name opens one",
        }),
      ),
      h("label", {}, "Your name", nameField(app)),
      app.wantsTicket && h("label", {}, "Ticket", ticketField(app)),
      optionFields(app),
      h(
        "div.buttons",
        {},
        h("button.primary", { disabled }, "Play"),
        h("button", { type: "button", disabled, onclick: watch }, "Watch"),
      ),
      rooms.length > 0 && h("h2", {}, "Open rooms"),
      roomList(app, rooms),
    );
  }
}

/** @param {App} app */
function lobbyChoices(app) {
  const disabled = app.isJoining;
  const quick = () => app.enterByLobby((lobby, prepare) => lobby.quickJoin(undefined, prepare));
  const create = () => app.enterByLobby((lobby, prepare) => lobby.create({}, prepare));
  return form(
    { id: "lobby" },
    () => app.enterByLobby((lobby, prepare) => lobby.join(app.form.code, prepare)),
    h("h2", {}, "Or ask the lobby"),
    h(
      "div.buttons",
      {},
      button("Quick join", quick, { disabled }),
      button("New private room", create, { disabled }),
    ),
    h(
      "div.buttons",
      {},
      bound(app, "code", {
        placeholder: "A friend's code",
        "aria-label": "Code",
        required: true,
        maxlength: 32,
      }),
      h("button", { disabled }, "Join by code"),
    ),
  );
}

/** @param {App} app @param {keyof App["form"]} id @param {object} props */
function bound({ form }, id, props) {
  return field(form[id], (value) => Object.assign(form, { [id]: value }), { id, ...props });
}

/** @param {App} app */
export const nameField = (app) =>
  bound(app, "name", { placeholder: "Guest", maxlength: 32, "aria-label": "Your name" });

/** @param {App} app */
export const ticketField = (app) =>
  bound(app, "ticket", { type: "password", placeholder: "Ticket", "aria-label": "Ticket" });

/** A click watches one, if it can be entered. @param {App} app @param {Listed[]} rooms */
export function roomList(app, rooms) {
  const current = app.session && (app.admin?.nameOf(app.session) ?? app.session.room);
  const rows = rooms.slice(0, LISTED_MAX).map(({ room, scenario, players = 0, state, reason }) => {
    const props = { "aria-current": room === current && "true" };
    if (state && UNPLAYABLE.includes(state)) return row(room, state, { title: reason });
    const figures = `${scenario} · ${several(players, "player")}`;
    if (room.includes("~")) return row(room, figures, { ...props, title: SET_ASIDE });
    return h(
      "button.row",
      { ...props, type: "button", onclick: () => room !== current && app.enter(room, true) },
      h("span.name", {}, room),
      h("span.value", {}, figures),
    );
  });
  const rest = rooms.length - rows.length;
  return h("div.rooms", {}, rows, rest > 0 && h("p.hint", {}, `and ${rest} more`));
}
