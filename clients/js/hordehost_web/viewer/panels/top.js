// The bar along the top: the room, its round, its host and the sync verdict.

import { h } from "../dom.js";
import { clock, several, spaced } from "../words.js";
import { button } from "./parts.js";

/** @import { App } from "../app.js" */
/** @import { Visit } from "../visit.js" */

/** @param {App} app */
export function topBar(app) {
  const brand = h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), "hordehost");
  const { visit } = app;
  if (!visit) return [brand];
  const { room, scenario, seat } = visit.client;
  return [
    brand,
    h("div.title", {}, h("b", {}, visit.room), h("span", {}, scenario.name)),
    h("span.clock", { title: `Tick ${room.tick}` }, clock(room.tick / scenario.tick_rate)),
    round(visit),
    visit.client.code && pill("code", "", "code", visit.client.code),
    h("div.spacer"),
    host(visit),
    !visit.transport && verdict(visit),
    // A room closes when its last player goes.
    seat !== null && room.players.size > 1 && button("Watch", () => app.enter(visit.room, true)),
    !visit.transport && button("Leave", () => app.leave()),
  ];
}

/** @param {string} id @param {string} mood @param {string} label @param {string} value */
const pill = (id, mood, label, value, title = "") =>
  h("div.pill", { id, class: mood, title }, h("span", {}, label), h("b", {}, value));

/** @param {Visit} visit */
function round(visit) {
  const now = visit.client.room.latest("round_changed");
  if (!now) return null;
  const facts = [
    now.outcome ? `${now.outcome}, ${spaced(now.reason ?? "")}` : now.phase,
    now.waves_cleared && `${several(now.waves_cleared, "wave")} cleared`,
    now.ends_tick !== null && clock(visit.secondsUntil(now.ends_tick)),
  ];
  return pill("round", "", `round ${now.round}`, facts.filter(Boolean).join(" · "));
}

/** @param {Visit} visit */
function host({ client, transport }) {
  if (client.status === "reconnecting") return pill("host", "warning", "host", "searching…");
  if (client.status === "paused") return pill("host", "warning", "host", "paused by its store");
  if (transport) return pill("host", "", "replay of", client.scenario.replay.room);
  return pill("host", "good", "host", `${client.host} · epoch ${client.epoch}`, client.url);
}

/** @param {Visit} visit */
function verdict({ client }) {
  const { report, stats, room, scenario } = client;
  if (!(room.latest("sync_changed") ?? scenario.sync).enabled)
    return pill("sync", "", "sync", "off");
  if (!stats.digests) return pill("sync", "", "sync", "not checked yet");
  const total = Object.values(report?.counts ?? {}).reduce((sum, each) => sum + each, 0);
  if (!total) return pill("sync", "good", "sync", `ok · ${several(stats.digests, "check")}`);
  const mood = report?.problems.length ? "danger" : "warning";
  return pill("sync", mood, "sync", several(total, "problem"), report?.recent.join("\n"));
}
