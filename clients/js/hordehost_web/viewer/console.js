// The console's API: pairing, the overview of the cluster, and calls about rooms.

import { reasonOf } from "./format.js";
import { beside } from "./site.js";

/** @import { Session } from "./session/session.js" */
/** @import { Site } from "./site.js" */
/**
 * @typedef {{ name: string, url: string, rooms: number, load?: number, draining?: boolean,
 *   error?: string }} Host
 */

const OVERVIEW_INTERVAL_MS = 1000;
const CODE_KEY = "hordehost.pairing";

export class ConsoleClient {
  /** @type {{ hosts: Host[], rooms: any[] }} */
  overview = { hosts: [], rooms: [] };
  /** Why the last poll of the overview failed. */
  errorText = "";
  #code = "";

  /** @param {Site} site */
  constructor(site) {
    this.isDemo = site.demo;
    this.isPaired = !site.pairing;
  }

  /** Pair as this tab did before a reload. Returns whether that worked. */
  async resume() {
    const code = this.isPaired ? "" : sessionStorage.getItem(CODE_KEY);
    if (code !== null) await this.pair(code).catch(() => sessionStorage.removeItem(CODE_KEY));
    return this.isPaired;
  }

  /** @param {string} code */
  async pair(code) {
    this.#code = code;
    await this.refresh();
    sessionStorage.setItem(CODE_KEY, code);
    this.isPaired = true;
    setTimeout(this.#poll, OVERVIEW_INTERVAL_MS);
  }

  async refresh() {
    this.overview = await this.call("overview");
  }

  #poll = async () => {
    try {
      if (!document.hidden) await this.refresh();
      this.errorText = "";
    } catch (error) {
      this.errorText = reasonOf(error);
    }
    setTimeout(this.#poll, OVERVIEW_INTERVAL_MS);
  };

  /**
   * What admins call a session's room. That is `NAME~ID` once a newer room has taken its name.
   * @param {Session} session
   */
  nameOf({ room, client }) {
    const aside = `${room}~${client.token?.split(".")[1]}`;
    return this.overview.rooms.some((each) => each.room === aside) ? aside : room;
  }

  /** Where to ask for a room, and with what ticket and code. @param {string} room */
  async joinInfo(room) {
    return this.call(`rooms/${encodeURIComponent(room)}/join-info`, {});
  }

  /**
   * A POST if there is a body, and otherwise a GET. It throws the console's `error`.
   * @param {string} path @param {object} [body]
   */
  async call(path, body) {
    const options = body && { method: "POST", body: JSON.stringify(body) };
    const answer = await (await this.#fetch(path, options)).json();
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  /**
   * Each JSON line of an answer that has no end.
   * @param {string} path @param {AbortSignal} signal
   */
  async *lines(path, signal) {
    const { body } = await this.#fetch(path, { signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let got = await reader?.read(); got?.value !== undefined; got = await reader?.read()) {
      const lines = (rest + got.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) if (line) yield JSON.parse(line);
    }
  }

  /** @param {string} path @param {RequestInit} [options] */
  async #fetch(path, options) {
    const headers = { Authorization: `Bearer ${this.#code}` };
    return fetch(beside(`api/${path}`), { ...options, headers }).catch(() => {
      throw new Error("the console does not answer");
    });
  }
}
