// What floats over the map.

import { h } from "../dom.js";
import { count, figure, plain, spaced } from "../format.js";
import { gridStepM } from "../map/ground.js";
import { LAYERS } from "../map/map.js";
import { PALETTE } from "../map/painter.js";
import { button, form, meter, row } from "../widgets.js";
import { playerControls, roomStatus } from "./game.js";
import { hud } from "./hud.js";
import { nameField, ticketField } from "./join-dialog.js";
import { loadingScreen } from "./loading.js";
import { members } from "./readout.js";

/** @import { App } from "../app.js" */
/** @import { MapView } from "../map/map.js" */
/** @import { Session } from "../session/session.js" */

/** @param {App} app @param {Session} session */
export function overlay(app, session) {
  const { map } = app;
  const own = hud(session);
  const controls = own && h("div", { id: "own" }, playerControls(session), own);
  const side = h("div.side", {}, tools(map), inspector(session, map));
  const loading = loadingScreen(session);
  const status = h("div", { id: "status" }, loading ? [] : roomStatus(session));
  return [
    app.isImmersed && h("div.card", { id: "team" }, members(session, map)),
    side,
    controls,
    gauges(map),
    loading,
    session.log.view(),
    h("div", { id: "headlines" }, status, banner(session), session.notices.view()),
    session.replayControls?.view() ?? (!own && joinBar(app, session)),
  ];
}

/** @param {App} app @param {Session} session */
function joinBar(app, session) {
  return form(
    { id: "join-bar", class: "card dock" },
    () => app.enter(session.room, false),
    h("span.hint", {}, "You are watching."),
    nameField(app),
    app.wantsTicket && ticketField(app),
    h("button.primary", { disabled: app.isJoining }, "Play"),
  );
}

/** @param {MapView} map */
function tools(map) {
  const { camera, layers } = map;
  const boxes = LAYERS.map((layer) => {
    const onchange = () => layers.delete(layer) || layers.add(layer);
    return h(
      "label",
      {},
      h("input", { type: "checkbox", checked: layers.has(layer), onchange }),
      layer,
    );
  });
  return h(
    "div.buttons",
    { id: "tools" },
    button("−", () => camera.zoom(1 / 1.5), { title: "Zoom out" }),
    button("+", () => camera.zoom(1.5), { title: "Zoom in" }),
    button("Fit", () => map.fit(), { title: "Show the whole map" }),
    h("details", {}, h("summary", {}, "Layers"), h("div.card", {}, boxes)),
  );
}

/** The enemy that was clicked on. @param {Session} session @param {MapView} map */
function inspector({ client }, { subject }) {
  const enemy = client.room.enemies.get(subject?.id ?? 0);
  if (!enemy) return null;
  const { spawn, shield } = enemy;
  return h(
    "div.card",
    { id: "inspector" },
    row(h("b", {}, `${spaced(enemy.kind)} ${enemy.id}`), spaced(enemy.state)),
    meter(enemy.health / spawn.health, PALETTE.danger),
    row("health", `${count(enemy.health)} of ${count(spawn.health)}`),
    shield > 0 && row("shield", count(shield)),
    row("speed", `${figure(spawn.speed)} m/s`),
    row("spawner", spawn.wave ? `${spawn.spawner}, wave ${spawn.wave}` : spawn.spawner),
    row("came by", `${spawn.pattern}, ${spawn.reused ? "reused" : "created"}`),
    spawn.modifiers.length > 0 && row("modifiers", spawn.modifiers.join(", ")),
    [...enemy.props].map(([key, value]) => row(key, plain(value))),
  );
}

/** The one thing that matters most just now, if any does. @param {Session} session */
function banner(session) {
  const { room, status, me } = session.client;
  const holder = me?.grab && room.enemies.get(me.grab.id);
  const round = room.travel.phase === "playing" ? room.latest("round_changed") : undefined;
  const alert = room.every("clock_changed").find((clock) => clock.alert)?.alert;
  const [text, level] =
    [
      [status === "reconnecting" && "Looking for the room…", "warning"],
      [round?.phase === "waiting" && "Waiting for players", ""],
      [
        round?.phase === "countdown" &&
          `Round ${round.round} in ${session.secondsUntil(round.ends_tick ?? 0)}`,
        "",
      ],
      [round?.outcome === "victory" && `Victory · ${count(round.killed)} killed`, "good"],
      [round?.outcome === "defeat" && `Defeat · ${spaced(round.reason ?? "")}`, "danger"],
      [holder && `The ${spaced(holder.kind)} has you`, "danger"],
      [me?.state === "downed" && "You are down", "danger"],
      [alert, "danger"],
    ].find(([text]) => text) ?? [];
  return text && h("div", { id: "banner", class: level, role: "status" }, text);
}

/** @param {MapView} map */
function gauges({ camera, meter: { framesPerS, frameMs } }) {
  const stepM = gridStepM(camera);
  return h(
    "div",
    { id: "gauges" },
    h("span.ruler", { style: { width: `${stepM * camera.scale}px` } }, `${figure(stepM)} m`),
    h("span", { id: "pace" }, `${Math.round(framesPerS)} fps · ${frameMs.toFixed(1)} ms`),
  );
}
