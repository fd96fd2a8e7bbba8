// The console's API.

import { beside } from "../site.js";

export class Api {
  code = "";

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
    const headers = { Authorization: `Bearer ${this.code}` };
    return fetch(beside(`api/${path}`), { ...options, headers }).catch(() => {
      throw new Error("the console does not answer");
    });
  }
}
