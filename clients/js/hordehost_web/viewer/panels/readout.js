// The panel on the left: the pool, the spawners, the party and the enemies in play.

import { h } from "../dom.js";
import { isElement } from "../elements.js";
import { count, pairs, plain, several, spaced, withName } from "../format.js";
import { isMarker } from "../map/markers.js";
import { healthColour, seatColour } from "../map/painter.js";
import { healthShare } from "../players.js";
import { dot, meter, row, section, stat } from "../widgets.js";

/** @import { Facts, Player } from "../../client/index.js" */
/** @import { MapView } from "../map/map.js" */
/** @import { Session } from "../session/session.js" */

const PROPERTIES_MAX = 40;

/** @param {Session} session @param {MapView} map */
export function readout(session, map) {
  const ofRules = [!session.controls.isDescribed && session.requestForms.view(), game(session)];
  return [pool(session), party(session, map), ...ofRules, enemies(session), spawners(session)];
}

/** @param {Session} session */
function pool({ client }) {
  const now = client.room.latest("pool_changed");
  const { created = 0, reused = 0, active = 0, pooled = 0, peak_active = 0 } = now ?? {};
  const share = reused / (created + reused || 1);
  return section(
    "Pool",
    `${Math.round(100 * share)}% reused`,
    meter(share),
    h(
      "div.stats",
      {},
      stat("created", count(created)),
      stat("reused", count(reused)),
      stat("in play", count(active)),
      stat("pooled", count(pooled)),
      stat("peak", count(peak_active)),
    ),
  );
}

/** @param {Session} session */
function spawners(session) {
  const rows = session.client.room.every("spawner_changed").map((now) => {
    const totals = `${count(now.alive)} alive · ${count(now.killed)} killed`;
    return h(
      "div.entry",
      {},
      row(
        h("b", {}, now.spawner),
        h("span.tag", { class: now.running && "live" }, spaced(now.phase)),
      ),
      progress(session, now),
      h("p.hint", {}, totals, now.escaped > 0 && ` · ${count(now.escaped)} escaped`),
    );
  });
  return section("Spawners", null, rows);
}

/** @param {Session} session @param {Facts["spawner_changed"]} now */
function progress(session, now) {
  const { room } = session.client;
  const next = now.next_tick === null ? "" : `next in ${session.secondsUntil(now.next_tick)} s`;
  const stage = room.latest("stage_changed", now.spawner);
  if (stage) {
    const goal = stage.needed ? `${Math.min(stage.kills, stage.needed)}/${stage.needed} kills` : "";
    return [row(`stage ${stage.stage}`, next || goal), meter(stage.kills / stage.needed)];
  }
  const heat = room.latest("heat_changed", now.spawner);
  if (heat) return [row(`${heat.tier} threat`, `combo ×${heat.multiplier}`)];
  if (now.phase === "done") return [row(now.waves ? `all ${now.waves} waves done` : "done", next)];
  if (!now.wave && !now.waves) return [row(`pattern ${now.pattern}`, next)];
  const wave = `wave ${now.wave}${now.waves ? `/${now.waves}` : ""}`;
  return [
    row(withName(wave, now), next || `${now.spawned}/${now.total} out`),
    meter((now.spawned - now.wave_alive) / now.total),
  ];
}

/** @param {Session} session @param {MapView} map */
function party(session, map) {
  const { room, scenario } = session.client;
  const lobby = room.latest("lobby_changed");
  const seats = `${room.players.size}/${lobby?.seats ?? scenario.seats}`;
  return section(
    "Party",
    lobby?.spectators ? `${seats} · ${lobby.spectators} watching` : seats,
    members(session, map, true),
  );
}

/** @param {Session} session @param {MapView} map */
export function members(session, map, detailed = false) {
  const players = [...session.client.room.players.values()].sort((a, b) => a.seat - b.seat);
  return players.map((player) => member(session, map, player, detailed));
}

/**
 * A click follows the player.
 * @param {Session} session @param {MapView} map @param {Player} player @param {boolean} detailed
 */
function member({ client }, map, { seat, name, state, health, props, grab }, detailed) {
  const { room } = client;
  const score = room.latest("score_changed", seat)?.score;
  const isFollowed = map.subject?.seat === seat;
  const tags = [
    seat === client.seat && "you",
    room.isBot(seat) && "bot",
    detailed && seat === room.leader && "leader",
    !room.isBot(seat) && room.latest("lobby_changed")?.ready.includes(seat) && "ready",
    state !== "alive" && state,
    grab && "held",
    detailed && score && several(score, "point"),
  ];
  const listed = detailed ? [...props].filter(([key]) => !isElement(key)) : [];
  const share = healthShare(room, { seat, health });
  const onclick = () => {
    map.subject = isFollowed ? null : { seat };
  };
  return h(
    "button.entry.member",
    { type: "button", "aria-pressed": String(isFollowed), title: "Follow", onclick },
    row([dot(seatColour(seat)), h("bdi", {}, name)], tags.filter(Boolean).join(" · ")),
    meter(share, healthColour(share)),
    listed.length > 0 && h("p.hint", {}, pairs(Object.fromEntries(listed))),
  );
}

/**
 * The properties that the rules have given the room, but for those that are drawn.
 * @param {Session} session
 */
function game({ client }) {
  const listed = [...client.room.props].filter(
    ([key, value]) => !isMarker(value) && !isElement(key),
  );
  const rows = listed.slice(0, PROPERTIES_MAX).map(([key, value]) => row(key, plain(value)));
  return rows.length > 0 && section("Game", null, rows);
}

/** It is also the map's legend. @param {Session} session */
function enemies({ client, looks, kindsSeen }) {
  /** @type {Map<string, number>} */
  const living = new Map();
  for (const { kind, state } of client.room.enemies.values()) {
    if (state !== "dead") living.set(kind, (living.get(kind) ?? 0) + 1);
  }
  const rows = [...looks]
    .filter(([kind]) => kindsSeen.has(kind))
    .map(([kind, { shape, colour }]) => {
      const icon = h(
        "svg.kind",
        { viewBox: "-1.3 -1.3 2.6 2.6" },
        h("path", { d: shape, fill: colour }),
      );
      return row([icon, spaced(kind)], count(living.get(kind) ?? 0), {
        class: !living.has(kind) && "absent",
      });
    });
  const total = [...living.values()].reduce((sum, each) => sum + each, 0);
  return section("Enemies", count(total), h("div.columns", {}, rows));
}
