// What covers the map while a room travels, or while the party of a save gathers.

import { h } from "../dom.js";
import { spaced } from "../format.js";

/** @import { Session } from "../session/session.js" */

const NAMES = new Intl.ListFormat("en");

/** @param {Session} session */
export function loadingScreen(session) {
  const { room, scenario, seat, gathering } = session.client;
  const { phase, level, waiting, ends_tick } = room.travel;
  if (session.ground && phase === "playing" && !gathering) return null;
  const seconds = gathering?.seconds ?? (ends_tick === null ? 0 : session.secondsUntil(ends_tick));
  const others = (gathering?.waiting ?? waiting).filter((each) => each !== seat);
  const names = others.map((each) => room.players.get(each)?.name ?? "someone");
  return h(
    "div",
    { id: "loading", role: "status" },
    h("h1", {}, spaced(level || (scenario.level ?? ""))),
    h("div.meter", {}, h("div")),
    h("p", {}, phase === "building" && "Building the map…", !session.ground && "Loading…"),
    names.length > 0 && h("p", {}, `Waiting for ${NAMES.format(names)}`),
    seconds > 0 && h("p.hint", {}, `At most ${Math.ceil(seconds)} s more`),
  );
}
