// What the map and the panels both say of a player.

/** @import { Room } from "../client/index.js" */

/**
 * The rules may have changed what full health is.
 * @param {Room} room @param {{ seat: number, health: number }} player
 */
export const healthShare = (room, { seat, health }) =>
  health / (room.latest("life_changed", seat)?.max_health ?? room.scenario.players.health);

/**
 * How much of a revive is done, or null if none is under way.
 * @param {Room} room @param {number} seat @param {number} tick
 */
export function reviveShare(room, seat, tick) {
  const doneTick = room.latest("life_changed", seat)?.revived_tick ?? null;
  if (doneTick === null) return null;
  const { tick_rate, players } = room.scenario;
  return 1 - (doneTick - tick) / tick_rate / players.downed.revive_time;
}
