// The player's own health and keys.

import { h } from "../dom.js";
import { healthColour } from "../map/pen.js";
import { button, meter, row } from "./parts.js";

/** @import { Visit } from "../visit.js" */

/** @param {string} keys @param {string} what */
const hint = (keys, what) => h("span.hint", {}, h("kbd", {}, keys), what);

/** @param {Visit} visit */
export function hud(visit) {
  const { me, scenario } = visit.client;
  if (!me) return null;
  const share = me.health / scenario.players.health;
  return h(
    "div.card.dock",
    { id: "hud" },
    h(
      "div.vital",
      {},
      row(me.state === "alive" ? "health" : me.state, me.health),
      meter(share, healthColour(share)),
    ),
    readiness(visit, me.seat),
    hint("WASD", "move"),
    hint("Click", "fire"),
    hint("F", "follow"),
  );
}

/** @param {Visit} visit @param {number} seat */
function readiness(visit, seat) {
  const { room } = visit.client;
  if (room.latest("round_changed")?.phase !== "waiting") return null;
  const isReady = room.latest("lobby_changed")?.ready.includes(seat);
  const toggle = () => visit.ask("ready", { ready: !isReady });
  return button(isReady ? "Not ready" : "Ready", toggle, { class: !isReady && "primary" });
}
