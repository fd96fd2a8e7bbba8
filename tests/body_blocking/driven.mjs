// The JavaScript client on a clock and a socket that another process plays. Each line of input is
// one step, and is answered by one line.

import { createInterface } from "node:readline";
import { mock } from "node:test";
import { Client } from "../../clients/js/hordehost_web/client/index.js";

const [sent, settled] = [[], () => new Promise(setImmediate)];
let [nowMs, socket, client] = [0];
mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
performance.now = () => nowMs;

class WebSocket {
  OPEN = 1;
  readyState = 1;
  constructor() {
    socket = this;
  }
  send(data) {
    sent.push(Buffer.from(data).toString("hex"));
  }
  close() {}
}

const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex")).buffer;
const steps = {
  async connect(mesh) {
    const fetch = async () => ({ ok: true, arrayBuffer: async () => bytes(mesh) });
    client = new Client("ws://a/rooms/r", { WebSocket, fetch });
    client.connect();
    await settled();
    socket.onopen();
  },
  receive(data) {
    const before = client.predict();
    socket.onmessage({ data: bytes(data) });
    return before ? Math.hypot(...client.predict().map((at, axis) => at - before[axis])) : 0;
  },
  draw() {
    const { x, y, z } = client.scene().players[0];
    return [x, y, z];
  },
  steer: (controls) => client.input(controls),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [atMs, step, argument] = JSON.parse(line);
  const passedMs = Math.floor(atMs) - Math.floor(nowMs);
  nowMs = atMs;
  mock.timers.tick(passedMs);
  const result = await steps[step](argument);
  await settled();
  console.log(JSON.stringify([result ?? null, sent.splice(0)]));
}
