// The player's own health, weapons and keys.

import { h } from "../dom.js";
import { spaced } from "../format.js";
import { healthColour, PALETTE } from "../map/painter.js";
import { healthShare, reviveShare } from "../players.js";
import { weaponOf } from "../weapons.js";
import { button, meter, row } from "../widgets.js";

/** @import { Facts, Player } from "../../client/index.js" */
/** @import { Session } from "../session/session.js" */

/** @param {string} keys @param {string} what */
const hint = (keys, what) => h("span.hint", {}, h("kbd", {}, keys), what);

/** @param {Session} session */
export function hud(session) {
  const { me, room, scenario } = session.client;
  if (!me) return null;
  const held = room.latest("weapon_changed", me.seat);
  const automatic = room.latest("loadout_changed", me.seat)?.automatic ?? [];
  const isNeeded = [...room.players.values()].some(({ state }) => state === "downed");
  return h(
    "div.card.dock",
    { id: "hud" },
    h("div.vital", {}, vital(session, me)),
    held && (held.loaded !== null || scenario.weapons.length > 1) && weapon(session, held),
    automatic.length > 0 && h("div.vital", { id: "automatic" }, automatic.map(spaced).join(", ")),
    readiness(session, me.seat),
    hint("WASD", "move"),
    held?.weapon !== null && hint("Click", "fire"),
    held && held.carried.length > 1 && hint(`1–${Math.min(9, held.carried.length)}`, "weapon"),
    held && held.loaded !== null && hint("R", "reload"),
    isNeeded && me.state === "alive" && hint("E", "revive"),
  );
}

/** @param {Session} session @param {Player} me */
function vital(session, me) {
  const { room } = session.client;
  const share = healthShare(room, me);
  if (me.state === "alive") return [row("health", me.health), meter(share, healthColour(share))];
  const revived = reviveShare(room, me.seat, room.tick);
  if (revived !== null) return [row("being revived", ""), meter(revived, PALETTE.good)];
  const endsTick = room.latest("life_changed", me.seat)?.ends_tick;
  return [row(me.state, endsTick ? `${session.secondsUntil(endsTick)} s` : ""), meter(0)];
}

/** @param {Session} session @param {Facts["weapon_changed"]} held */
function weapon({ client }, { seat, weapon: name, loaded, spare, reloaded_tick }) {
  if (name === null) return null;
  const { room, scenario } = client;
  const { magazine, reload } = weaponOf(client, name, seat);
  const rounds = loaded === null ? (spare ?? "") : `${loaded}/${spare ?? "∞"}`;
  const fill =
    reloaded_tick === null
      ? meter(loaded === null ? 1 : loaded / magazine)
      : meter(1 - (reloaded_tick - room.tick) / scenario.tick_rate / reload, PALETTE.warning);
  return h("div.vital", { id: "weapon" }, row(spaced(name), rounds), fill);
}

/** @param {Session} session @param {number} seat */
function readiness(session, seat) {
  const { room } = session.client;
  if (room.latest("round_changed")?.phase !== "waiting") return null;
  const isReady = room.latest("lobby_changed")?.ready.includes(seat);
  const toggle = () => session.request("ready", { ready: !isReady });
  return button(isReady ? "Not ready" : "Ready", toggle, { class: !isReady && "primary" });
}
