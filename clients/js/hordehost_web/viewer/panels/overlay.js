// What floats over the map.

import { h } from "../dom.js";
import { gridStepM } from "../map/ground.js";
import { LAYERS } from "../map/map.js";
import { INK } from "../map/pen.js";
import { count, figure, plain, spaced } from "../words.js";
import { nameField, ticketField } from "./entrance.js";
import { hud } from "./hud.js";
import { button, form, meter, row } from "./parts.js";

/** @import { App } from "../app.js" */
/** @import { MapView } from "../map/map.js" */
/** @import { Visit } from "../visit.js" */

/** @param {App} app @param {Visit} visit */
export function overlay(app, visit) {
  const { map } = app;
  const dock = visit.transport?.view() ?? hud(visit) ?? invitation(app, visit);
  const side = h("div.side", {}, tools(map), inspector(visit, map));
  return [visit.news.view(), side, banner(visit), dock, gauges(map)];
}

/** @param {App} app @param {Visit} visit */
function invitation(app, visit) {
  return form(
    { id: "invitation", class: "card dock" },
    () => app.enter(visit.room, false),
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

/** The enemy that was clicked on. @param {Visit} visit @param {MapView} map */
function inspector({ client }, { subject }) {
  const enemy = client.room.enemies.get(subject?.id ?? 0);
  if (!enemy) return null;
  const { spawn, shield } = enemy;
  return h(
    "div.card",
    { id: "inspector" },
    row(h("b", {}, `${spaced(enemy.kind)} ${enemy.id}`), spaced(enemy.state)),
    meter(enemy.health / spawn.health, INK.danger),
    row("health", `${count(enemy.health)} of ${count(spawn.health)}`),
    shield > 0 && row("shield", count(shield)),
    row("speed", `${figure(spawn.speed)} m/s`),
    row("spawner", spawn.wave ? `${spawn.spawner}, wave ${spawn.wave}` : spawn.spawner),
    row("came by", `${spawn.pattern}, ${spawn.reused ? "reused" : "created"}`),
    spawn.modifiers.length > 0 && row("modifiers", spawn.modifiers.join(", ")),
    [...enemy.props].map(([key, value]) => row(key, plain(value))),
  );
}

/** The one thing that matters most just now, if any does. @param {Visit} visit */
function banner(visit) {
  const { room, status } = visit.client;
  const round = room.latest("round_changed");
  const alert = room.every("clock_changed").find((clock) => clock.alert)?.alert;
  const [text, mood] =
    [
      [status === "reconnecting" && "Looking for the room…", "warning"],
      [round?.phase === "waiting" && "Waiting for players", ""],
      [
        round?.phase === "countdown" &&
          `Round ${round.round} in ${visit.secondsUntil(round.ends_tick ?? 0)}`,
        "",
      ],
      [round?.outcome === "victory" && `Victory · ${count(round.killed)} killed`, "good"],
      [round?.outcome === "defeat" && `Defeat · ${spaced(round.reason ?? "")}`, "danger"],
      [alert, "danger"],
    ].find(([text]) => text) ?? [];
  return text && h("div", { id: "banner", class: mood, role: "status" }, text);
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
