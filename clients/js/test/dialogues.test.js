// Plays the host of docs/dialogues.md.

import assert from "node:assert/strict";
import dgram from "node:dgram";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { Client } from "../hordehost_web/client/index.js";
import { unpack } from "../hordehost_web/client/msgpack.js";
import { ON_WEBSOCKET, PROBE, readHead } from "../lane/packets.js";
import { ChunkReceiver } from "../lane/receiver.js";
import { Opener, Sealer } from "../lane/sealing.js";
import { LaneSocket } from "../lane/socket.js";
import { documented, network, settled } from "./rig.js";

const script = documented("dialogues.json");
const PING = 35;
const bytes = (text) => Buffer.from(text, "hex");
const named = (name) => bytes(script.bytes[name]);
const nothing = () => ({
  dials: [],
  sends: [],
  events: [],
  replies: 0,
  rewound: false,
  refused: null,
});

class Runner {
  seen = nothing();
  passes = true;
  probes = false;
  sockets = [];
  sealer = new Sealer(bytes(script.offer.host_key), bytes(""));
  opener = new Opener(bytes(script.offer.client_key), 4);
  receiver = new ChunkReceiver();
  udp = Object.assign(new EventEmitter(), {
    bind() {},
    close() {},
    send: (datagram) => this.passes && this.onPlaintext(this.opener.open(datagram)),
  });

  constructor(t) {
    this.wait = network(t).wait;
    t.mock.method(dgram, "createSocket", () => this.udp);
    const runner = this;
    class WebSocket {
      OPEN = 1;
      readyState = 1;
      peer = { address: "127.0.0.1", port: 7001 };

      constructor(url) {
        const number = runner.sockets.push(this) - 1;
        runner.seen.dials.push(url.replace("/rooms/r?lane=1&view=1", ""));
        this.send = (data) => runner.onWebsocket(number, Buffer.from(data));
        queueMicrotask(() => this.onopen());
      }

      close() {}
    }
    this.client = new Client(script.url, { WebSocket, Socket: LaneSocket, predict: false });
    this.client.on("event", ({ seq }) => this.seen.events.push(seq));
    this.client.on("welcome", ({ rewound }) => Object.assign(this.seen, { rewound }));
    this.client.closed.then((error) => Object.assign(this.seen, { refused: error?.code }));
    this.client.connect().catch(() => {});
  }

  onWebsocket(number, data) {
    if (data[0] === ON_WEBSOCKET) this.onPacket(data);
    else if (unpack(data)[0] !== PING) this.seen.sends.push([number, ...unpack(data)]);
  }

  onPlaintext(plaintext) {
    this.probes ||= plaintext[0] === PROBE;
    if (plaintext[0] < PROBE) this.onPacket(plaintext);
  }

  onPacket(packet) {
    for (const data of this.receiver.read(readHead(packet).chunks)) this.onWebsocket(0, data);
  }

  write(number, data) {
    this.sockets.at(number).onmessage({ data: Uint8Array.from(data).buffer });
  }

  packet(firstByte, names) {
    return Buffer.concat([this.receiver.packetHead(firstByte), ...names.map(named)]);
  }

  seal(plaintext) {
    this.udp.emit("message", this.sealer.seal(plaintext));
  }

  steps = {
    wait: (seconds) => this.wait(Math.round(1000 * seconds)),
    send: (names, { on = -1 }) => names.map((name) => this.write(on, named(name))),
    close: () => this.sockets.at(-1).onclose(),
    input: () => assert.ok(this.client.input()),
    request: (action) => void this.client.request(action).then(() => this.seen.replies++, String),
    sealed: (name) => this.seal(named(name)),
    datagram: (names) => this.seal(this.packet(0, names)),
    packet: (names) => this.write(0, this.packet(ON_WEBSOCKET, names)),
    passes: (passes) => Object.assign(this, { passes }),
    expect: (expected) => this.check({ ...nothing(), ...expected }),
  };

  check(expected) {
    const [{ seen, probes }, { room, transport }] = [this, this.client];
    const masked = (sent, at) => expected.sends[at]?.map((it, i) => (it === "*" ? it : sent[i]));
    seen.sends = seen.sends.sort(([a], [b]) => a - b).map((it, at) => masked(it, at) ?? it);
    const enemy = room.enemies.get(1)?.position.map((metres) => Math.round(100 * metres));
    for (const [key, value] of Object.entries({ tick: room.tick, enemy, transport, probes })) {
      if (key in expected) seen[key] = value;
    }
    assert.deepEqual(seen, expected);
    [this.seen, this.probes] = [nothing(), false];
  }
}

for (const { rule, steps } of script.dialogues) {
  test(rule, async (t) => {
    const runner = new Runner(t);
    for (const step of steps) {
      await settled();
      await settled();
      const [[verb, value]] = Object.entries(step);
      await runner.steps[verb](value, step);
    }
    runner.client.close();
  });
}
