// The panel on the right, which only the console's page has.

import { h } from "../dom.js";
import { reasonOf, several } from "../format.js";
import { roomList } from "../panels/join-dialog.js";
import { button, row, section } from "../widgets.js";
import { DirectorPanel } from "./director-panel.js";

/** @import { App } from "../app.js" */
/** @import { ConsoleClient, Host } from "../console.js" */
/** @import { Session } from "../session/session.js" */

export class AdminPanel {
  #console;
  /** @type {DirectorPanel | null} */
  #directorPanel = null;
  #isBusy = false;

  /** @param {ConsoleClient} consoleClient */
  constructor(consoleClient) {
    this.#console = consoleClient;
  }

  /** @param {Session | null} session */
  setSession(session) {
    const isSameRoom = session && this.#console.nameOf(session) === this.#directorPanel?.room;
    if (this.#directorPanel && isSameRoom) {
      this.#directorPanel.session = session;
      return;
    }
    this.#directorPanel?.close();
    this.#directorPanel = session && new DirectorPanel(this.#console, session);
  }

  /** @param {App} app @param {Session} session */
  view(app, session) {
    this.setSession(session); // Its room may have been renamed.
    const { rooms } = this.#console.overview;
    return [
      this.#hosts(session),
      section("Rooms", rooms.length, roomList(app, rooms)),
      ...(this.#directorPanel?.view() ?? []),
    ];
  }

  /** @param {Session} session */
  #hosts(session) {
    const { hosts } = this.#console.overview;
    const { host: owner, status } = session.client;
    const others = hosts.filter((host) => host.name !== owner && !host.error && !host.draining);
    const disabled = this.#isBusy || status !== "playing" || !others.length;
    const title = others.length ? "" : "No other host is ready";
    const act = (/** @type {string} */ action) => () => this.#act(session, action);
    return section(
      "Hosts",
      hosts.length,
      this.#console.errorText && h("p.error", { role: "alert" }, this.#console.errorText),
      h(
        "div.rooms",
        {},
        hosts.map((host) => hostRow(host, host.name === owner)),
      ),
      h(
        "div.buttons",
        {},
        button("Migrate the room", act("migrate"), { disabled, title }),
        this.#console.isDemo &&
          button("Kill its host", act("kill"), { disabled, title, class: "danger" }),
      ),
    );
  }

  /** @param {Session} session @param {string} action */
  async #act(session, action) {
    this.#isBusy = true;
    try {
      const room = this.#console.nameOf(session);
      const { host } = await this.#console.call(`rooms/${room}/${action}`, {});
      if (action === "kill") session.log.warn(`${host} was killed, and will start again`);
      await this.#console.refresh();
    } catch (error) {
      session.log.warn(reasonOf(error));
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
