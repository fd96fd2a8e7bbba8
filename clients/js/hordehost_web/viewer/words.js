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

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @param {unknown} value Any JSON. */
export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {object} fields */
export const pairs = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => `${name}=${plain(value)}`)
    .join("  ");

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));
