// Requests that the host has yet to answer. They are sent again after a reconnect.

import { REQUESTS_IN_FLIGHT_MAX } from "./constants.js";
import { Rejected } from "./errors.js";

/** @import { Command, Welcome } from "./codecs.js" */
/** @import { ReplyMessage } from "./protocol.js" */

/**
 * @typedef {object} Pending
 * @property {number} seq
 * @property {string} action
 * @property {Record<string, unknown>} args
 * @property {(result: any) => void} resolve
 * @property {(error: Error) => void} reject
 */

export class Requests {
  /** @type {Pending[]} Oldest first. */
  #open = [];
  #lastSeq = 0;
  #sentSeq = 0;

  /** All up to this one have been answered. */
  get replied() {
    return this.#open.length ? this.#open[0].seq - 1 : this.#lastSeq;
  }

  /**
   * @param {string} action
   * @param {Record<string, unknown>} args
   * @returns {Promise<any>}
   */
  add(action, args) {
    return new Promise((resolve, reject) => {
      this.#open.push({ seq: ++this.#lastSeq, action, args, resolve, reject });
    });
  }

  /**
   * The requests to send now.
   * @returns {Command[]}
   */
  due() {
    const due = this.#open.slice(0, REQUESTS_IN_FLIGHT_MAX).filter((it) => it.seq > this.#sentSeq);
    this.#sentSeq = due.at(-1)?.seq ?? this.#sentSeq;
    return due.map(({ seq, action, args }) => ({ type: "request", seq, action, args }));
  }

  /** @param {ReplyMessage} reply */
  settle({ seq, ok, reason, result }) {
    const index = this.#open.findIndex((pending) => pending.seq === seq);
    if (index < 0) return;
    const [{ resolve, reject }] = this.#open.splice(index, 1);
    if (ok) resolve(result);
    else reject(new Rejected(reason ?? ""));
  }

  /** @param {Welcome} welcome */
  resume({ requests }) {
    // Numbers follow on from the host's, which a rewind lowers and an earlier client raised.
    const carriedOut = Math.min(requests, this.#sentSeq);
    this.#lastSeq = this.#sentSeq = requests;
    for (const pending of this.#open) if (pending.seq > carriedOut) pending.seq = ++this.#lastSeq;
  }

  /** @param {Error} error */
  abandon(error) {
    for (const { reject } of this.#open.splice(0)) reject(error);
  }
}
