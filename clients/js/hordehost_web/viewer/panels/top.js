// The bar along the top: the room, its round, its host and the sync verdict.

import { h } from "../dom.js";
import { clock, pairs, several, spaced } from "../format.js";
import { button } from "../widgets.js";

/** @import { App } from "../app.js" */
/** @import { Session } from "../session/session.js" */

/** @param {App} app */
export function topBar(app) {
  const brand = h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), "hordehost");
  const { session } = app;
  if (!session) return [brand];
  const { room, scenario, seat } = session.client;
  return [
    brand,
    h("div.title", {}, h("b", {}, session.room), h("span", {}, scenario.name)),
    h("span.clock", { title: `Tick ${room.tick}` }, clock(room.tick / scenario.tick_rate)),
    round(session),
    session.client.code && pill("code", "", "code", session.client.code),
    options(app, session),
    h("div.spacer"),
    host(session),
    !session.replayControls && verdict(session),
    app.playsGame && panelsSwitch(app),
    // A room closes when its last player goes.
    seat !== null && room.players.size > 1 && button("Watch", () => app.enter(session.room, true)),
    !session.replayControls && button("Leave", () => app.leave()),
  ];
}

/** @param {App} app @param {Session} session */
function options(app, { client, replayControls }) {
  const chosen = pairs(client.room.options);
  if (!chosen || replayControls) return null;
  const startOver = () => {
    app.leave();
    app.form.room = "";
  };
  return button("Other options…", startOver, { title: `Leave this room, which has ${chosen}` });
}

/** @param {App} app */
function panelsSwitch(app) {
  const toggle = () => {
    app.wantsPanels = !app.wantsPanels;
  };
  return button("Panels", toggle, { "aria-pressed": String(app.wantsPanels) });
}

/** @param {string} id @param {string} level @param {string} label @param {string} value */
const pill = (id, level, label, value, title = "") =>
  h("div.pill", { id, class: level, title }, h("span", {}, label), h("b", {}, value));

/** @param {Session} session */
function round(session) {
  const now = session.client.room.latest("round_changed");
  if (!now) return null;
  const facts = [
    now.outcome ? `${now.outcome}, ${spaced(now.reason ?? "")}` : now.phase,
    now.waves_cleared && `${several(now.waves_cleared, "wave")} cleared`,
    now.ends_tick !== null && clock(session.secondsUntil(now.ends_tick)),
  ];
  return pill("round", "", `round ${now.round}`, facts.filter(Boolean).join(" · "));
}

/** @param {Session} session */
function host({ client, replayControls }) {
  if (client.status === "reconnecting") return pill("host", "warning", "host", "searching…");
  if (client.gathering) return pill("host", "", "host", "waiting for players");
  if (client.status === "paused") return pill("host", "warning", "host", "paused by its store");
  if (replayControls) return pill("host", "", "replay of", client.scenario.replay.room);
  return pill("host", "good", "host", `${client.host} · epoch ${client.epoch}`, client.url);
}

/** @param {Session} session */
function verdict({ client }) {
  const { report, stats, room, scenario } = client;
  if (!(room.latest("sync_changed") ?? scenario.sync).enabled)
    return pill("sync", "", "sync", "off");
  if (!stats.digests) return pill("sync", "", "sync", "not checked yet");
  const total = Object.values(report?.counts ?? {}).reduce((sum, each) => sum + each, 0);
  if (!total) return pill("sync", "good", "sync", `ok · ${several(stats.digests, "check")}`);
  const level = report?.problems.length ? "danger" : "warning";
  return pill("sync", level, "sync", several(total, "problem"), report?.recent.join("\n"));
}
