// Figures and names as people read them.

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => WHOLE.format(value);

/** @param {number} value */
export const figure = (value) => (value >= 1000 ? count(Math.round(value)) : SHORT.format(value));

/** @param {number} number @param {string} noun */
export const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} name In snake_case. */
export const spaced = (name) => name.replaceAll("_", " ");

/**
 * A wave that was given no name has its number for one.
 * @param {string} label @param {{ wave: number, name: string }} wave
 */
export const withName = (label, { wave, name }) =>
  name && name !== `Wave ${wave}` ? `${label} · ${name}` : label;

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** With at most three decimals in each number. @param {unknown} value Any JSON. */
export function plain(value) {
  if (typeof value === "string") return value;
  return JSON.stringify(value, (_, each) => (Number.isFinite(each) ? +each.toFixed(3) : each));
}

/** @param {object} fields */
export const pairs = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => `${name}=${plain(value)}`)
    .join("  ");

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));
