// Hosts played by the test, in JSON, with time under its control.

import { readFileSync } from "node:fs";
import { Client } from "../hordehost_web/client/index.js";

export const documented = (name) =>
  JSON.parse(readFileSync(new URL(`../../../docs/${name}`, import.meta.url), "utf8"));

export const SCENARIO = {
  name: "test",
  tick_rate: 20,
  seats: 2,
  mesh: "hash",
  names: ["grunt", "Ring"],
  spawners: ["Ring"],
  doors: {},
  players: { movement: "inputs" },
  catch_up_ticks: 20,
  cuts: { vertices: [], pieces: [], doors: {} },
  sync: { tolerance: 1.5, grace: 1.5 },
};

export const welcome = (changes) => ({
  type: "welcome",
  ...{ room: "r", epoch: 1, host: "a", seat: 0, token: "secret", ack: 0, requests: 0 },
  ...{ rewound: false, lost: 0, noticed: 0, code: null, scenario: SCENARIO },
  ...changes,
});

export const spawned = (id, position = [0, 0, 0]) => ({
  event: "spawned",
  ...{ id, kind: "grunt", position, start: position, speed: 2, health: 40 },
});

export const enemy = (id, position, changes) => ({
  ...{ id, position, facing: 0, health: 40, state: "chasing" },
  ...changes,
});

export const moved = (changes) => ({
  event: "movement_changed",
  ...{ seat: 0, placement: 1, ack: 0, credit: 20, poly: 0, x: 0, y: 0, z: 0 },
  ...{ push_x: 0, push_z: 0, speed: 5 },
  ...changes,
});

/** The facts and state of seat 0. */
export const seated = (changes) => ({
  facts: [{ event: "player_joined", seat: 0, name: "Ann" }, moved(changes)],
  players: [{ seat: 0, position: [0, 0, 0], facing: 0, health: 100, state: "alive" }],
});

export const snapshot = (changes) => ({
  type: "snapshot",
  ...{ tick: 1, seq: 0, facts: [], spawns: [], players: [], enemies: [] },
  ...changes,
});

export const frame = (tick, changes) => ({
  type: "frame",
  ...{ tick, seq: 0, events: [], acks: [0, 0], players: [], enemies: [] },
  ...changes,
});

/** Let what waits on a promise run. */
export const settled = () => new Promise(setImmediate);

export function network(t) {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  let nowMs = 0;
  t.mock.method(performance, "now", () => nowMs);
  const sockets = [];

  class WebSocket {
    OPEN = 1;
    readyState = 0;
    sent = [];

    constructor(url) {
      this.url = url;
      this.host = new URL(url).host;
      sockets.push(this);
    }

    send(text) {
      this.sent.push(JSON.parse(text));
    }

    close() {
      this.readyState = 3;
    }

    async open() {
      this.readyState = 1;
      this.onopen();
      await settled();
    }

    /** Speak as the host. */
    async say(...messages) {
      if (this.readyState === 0) await this.open();
      for (const message of messages) this.onmessage({ data: JSON.stringify(message) });
      await settled();
    }

    async drop() {
      this.close();
      this.onclose();
      await settled();
    }

    heard(type) {
      return this.sent.filter((message) => message.type === type);
    }
  }

  const net = {
    sockets,
    options: { format: "json", WebSocket, predict: false },
    get last() {
      return sockets.at(-1);
    },
    async wait(ms) {
      for (let left = ms; left > 0; left -= 10) {
        nowMs += 10;
        t.mock.timers.tick(10);
        await settled();
      }
    },
    client: (options, url = "ws://a/rooms/r") => new Client(url, { ...net.options, ...options }),
    /** A client that plays on host a, and knows of b. */
    async playing(options, room = snapshot(seated())) {
      const client = net.client(options);
      const connected = client.connect();
      await net.last.say(welcome(), room, { type: "hosts", urls: ["ws://b"] });
      return connected;
    },
  };
  return net;
}
