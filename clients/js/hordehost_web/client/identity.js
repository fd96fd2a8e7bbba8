// The ticket and the nonce that a client sends to join.

/** @typedef {string | null | (() => string | null | Promise<string | null>)} Ticket */

/**
 * A function is asked anew for each attempt, since tickets expire.
 * @param {{ ticket?: Ticket }} options
 */
export async function ticketOf({ ticket = null }) {
  return typeof ticket === "function" ? ticket() : ticket;
}

/** Not `randomUUID`, which a page served without TLS does not have. */
export function newNonce() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
