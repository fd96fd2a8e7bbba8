// The lines that come and go in the corner of the map.

import { h } from "../dom.js";
import { NOTICE } from "../elements.js";
import { count, pairs, several, spaced, withName } from "../format.js";

/** @import { Client, RoomEvent } from "../../client/index.js" */

const LINES_MAX = 4;
const SHOWN_MS = 8000;

export class EventLog {
  /** @type {{ text: string, level: string, untilMs: number }[]} */
  #lines = [];
  /** Players who have left are gone from the replica. @type {Map<number, string>} */
  #names = new Map();

  /**
   * @param {Client} client
   * @param {() => boolean} hasInterface A game with one has better words than its raw events.
   */
  constructor(client, hasInterface) {
    client.on("event", (event) => {
      if (event.event === "player_joined") this.#names.set(event.seat, event.name);
      const text = this.#describe(event);
      if (text) this.add(text);
    });
    /** @param {{ name: string, data: any }} sent */
    const addRaw = ({ name, data }) => {
      if (name !== NOTICE && !hasInterface()) this.add(`${spaced(name)} ${pairs(data ?? {})}`);
    };
    client.on("notice", addRaw);
    client.on("event", (event) => event.event === "custom" && addRaw(event));
    client.on("snapshot", () => {
      if (client.scenario.replay) this.#lines = [];
      for (const { seat, name } of client.room.players.values()) this.#names.set(seat, name);
    });
    this.#watchMoves(client);
  }

  /** @param {Client} client */
  #watchMoves(client) {
    let [epoch, heardMs] = [0, 0];
    client.on("frame", () => {
      if (client.status === "playing") heardMs = performance.now();
    });
    client.on("welcome", (welcome) => {
      if (epoch && welcome.epoch !== epoch) {
        const pauseMs = count(Math.round(performance.now() - heardMs));
        this.add(`The room moved to ${welcome.host}, with ${pauseMs} ms between two ticks`, "good");
        if (welcome.rewound) this.warn("It went back to its last checkpoint");
      }
      epoch = welcome.epoch;
    });
  }

  /** @param {string} text */
  add(text, level = "") {
    this.#lines.push({ text, level, untilMs: performance.now() + SHOWN_MS });
    if (this.#lines.length <= LINES_MAX) return;
    // Ordinary lines are dropped first, so that a busy room does not push out a warning.
    this.#lines.splice(
      Math.max(
        0,
        this.#lines.findIndex((line) => !line.level),
      ),
      1,
    );
  }

  /** @param {string} text */
  warn(text) {
    this.add(text, "warning");
  }

  view() {
    const lines = this.#lines.filter(({ untilMs }) => untilMs > performance.now());
    const rows = lines.map(({ text, level }) => h("p", { class: level }, text));
    return h("div", { id: "log", role: "log" }, rows);
  }

  /** @param {RoomEvent} event */
  #describe(event) {
    const who = "seat" in event ? this.#names.get(event.seat ?? -1) : "";
    switch (event.event) {
      case "wave_started":
        return withName(`${event.spawner}: wave ${event.wave}`, event);
      case "all_waves_done":
        return `${event.spawner}: ${several(event.waves, "wave")} done, ${event.killed} killed`;
      case "player_joined":
        return `${who} joined`;
      case "player_left":
        return `${who} ${event.reason === "kicked" ? "was kicked" : spaced(event.reason)}`;
      case "player_died":
        return `${who} died`;
      case "player_downed":
        return `${who} is down`;
      case "player_revived":
        return `${who} is back up`;
      case "crescendo_started":
        return "A crescendo begins";
      case "door_broken":
        return `${event.door} was broken`;
      case "door_changed":
        return `${event.door} ${event.open ? "opened" : "shut"}`;
    }
  }
}
