// A weapon's figures, which a game's rules can change for one player.

/** @import { Client } from "../client/index.js" */

/**
 * @param {Client} client @param {string} name
 * @param {number | null} seat Whose it is, or null for the scenario's.
 */
export function weaponOf({ room, scenario }, name, seat) {
  const usual = scenario.weapons.find((/** @type {any} */ each) => each.name === name);
  const own = seat === null ? undefined : room.latest("loadout_changed", seat)?.figures[name];
  return { ...usual, ...own };
}
