import assert from "node:assert/strict";
import { test } from "node:test";
import { EVENTS, FROM_HOST } from "../hordehost_web/client/protocol.js";
import { frame, network, seated, snapshot, spawned, welcome } from "./rig.js";

const numbers = (socket, type) => socket.heard(type).map(({ seq }) => seq);
const reply = (seq, result) => ({ type: "reply", seq, ok: true, result });

test("the inputs that a new host has not taken are sent again", async (t) => {
  const net = network(t);
  const client = await net.playing();
  for (const yaw of [0, 45, 90]) client.input({ yaw });
  await net.last.drop();
  client.input({ yaw: 180 });

  await net.last.say(welcome({ epoch: 2, ack: 2 }));

  assert.deepEqual(
    net.last.heard("input").map(({ seq, yaw }) => [seq, yaw]),
    [
      [3, 90],
      [4, 180],
    ],
  );
});

test("a joiner hears its greeting even if it listens late, and nothing twice", async (t) => {
  const net = network(t);
  const [client, heard] = [net.client(), []];
  client.on("event", ({ event }) => heard.push(`${event} among ${client.room.enemies.size}`));
  for (const name of ["spawned", "snapshot"]) client.on(name, () => heard.push(name));
  const connected = client.connect();
  const events = [{ event: "custom", name: "hello", data: {} }, spawned(1)];
  await net.last.say(welcome(), { type: "frame", tick: 1, seq: 2, acks: [], events });
  await net.last.say(snapshot({ ...seated(), seq: 2, spawns: [spawned(1)] }));
  await connected;

  client.on("custom", ({ name }) => heard.push(name));
  await net.last.say(frame(2, { seq: 2 }), frame(3, { seq: 2 }));

  assert.deepEqual(heard, ["custom among 1", "spawned among 1", "snapshot", "hello"]);
});

test("no more than a second of input piles up while the room is out of reach", async (t) => {
  const net = network(t);
  const client = await net.playing();
  await net.last.drop();

  const taken = Array.from({ length: 100 }, () => client.input({ move_x: 1 }));

  assert.equal(taken.filter(Boolean).length, 20);
});

test("driving sends one input for each tick, until it is stopped", async (t) => {
  const net = network(t);
  const client = await net.playing();

  const stop = client.drive(() => ({ fire: true }));
  await net.wait(490);
  stop();
  await net.wait(400);

  assert.deepEqual(numbers(net.last, "input"), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});

test("a mistake in an input is thrown, and costs neither the seat nor a number", async (t) => {
  const net = network(t);
  const client = await net.playing();

  assert.throws(() => client.input({ moveX: 1 }), /no field "moveX"; choose from .*move_x/);
  assert.throws(() => client.input({ yaw: 0 / 0 }), /input.yaw: NaN is not a finite number/);
  client.input({ move_x: 1.0001, fire: 1 });

  const [{ seq, move_x, fire }] = net.last.heard("input");
  assert.deepEqual([seq, move_x, fire], [1, 1, true]);
});

test("a request that the old host carried out is awaited, and the rest are sent again", async (t) => {
  const net = network(t);
  const client = await net.playing();
  const results = Promise.all(["a", "b", "c"].map((action) => client.request(action)));
  await net.last.say(reply(1, "A"));
  await net.last.drop();

  await net.last.say(welcome({ epoch: 2, requests: 2 }), reply(2, "B"), reply(3, "C"));

  assert.equal(net.last.sent[0].replied, 1);
  assert.deepEqual(numbers(net.last, "request"), [3]);
  assert.deepEqual(await results, ["A", "B", "C"]);
});

test("after a rewind, numbers follow on from the host's", async (t) => {
  const net = network(t);
  const client = await net.playing();
  client.request("a");
  await net.last.say(reply(1));
  const result = client.request("b");
  for (let count = 0; count < 5; count++) client.input();
  await net.last.drop();

  await net.last.say(
    welcome({ epoch: 2, rewound: true, ack: 1 }),
    snapshot(seated({ ack: 1 })),
    reply(1, "B"),
  );
  client.input();

  assert.deepEqual([numbers(net.last, "request"), numbers(net.last, "input")], [[1], [2]]);
  assert.equal(await result, "B");
});

test("a client that takes over a seat is not given its predecessor's replies", async (t) => {
  const net = network(t);
  const client = net.client({ token: "secret" });
  const result = client.request("mine");
  client.connect();

  await net.last.say(welcome({ requests: 1 }), reply(1, "theirs"), reply(2, "mine"));

  assert.equal(await result, "mine");
});

test("a request too big for a host is refused without being sent", async (t) => {
  const net = network(t);
  const client = await net.playing();

  await assert.rejects(client.request("say", { text: "é".repeat(40_000) }), /a host takes 65536/);

  assert.deepEqual(net.last.heard("request"), []);
});

test("a listener that throws keeps nothing from the others", async (t) => {
  const net = network(t);
  const logged = t.mock.method(console, "error", () => {});
  const client = await net.playing();
  const heard = [];
  client.on("arrived", () => assert.fail());
  const stop = client.on("arrived", ({ id }) => heard.push(id));

  await net.last.say(frame(2, { events: [1, 2].map((id) => ({ event: "arrived", id })) }));
  stop();
  await net.last.say(frame(3, { events: [{ event: "arrived", id: 3 }] }));

  assert.deepEqual([heard, logged.mock.callCount(), client.status], [[1, 2], 3, "playing"]);
});

test("listening to a name that nothing has is a mistake", (t) => {
  assert.throws(
    () =>
      network(t)
        .client()
        .on("spawn", () => {}),
    /choose from .*spawned/,
  );
});

test("no two things that can be listened to share a name", () => {
  const names = [...[...EVENTS, ...FROM_HOST].map(([, name]) => name), "event", "status", "placed"];
  assert.deepEqual(names, [...new Set(names)]);
});

test("a welcome is rewound if the client has had a tick past the kept one", async (t) => {
  const net = network(t);
  const client = await net.playing();
  const told = [];
  client.on("welcome", ({ rewound }) => told.push(rewound));

  for (const [epoch, kept_tick] of [5, 4].entries()) {
    await net.last.say(frame(5));
    await net.last.drop();
    await net.wait(200);
    await net.last.say(welcome({ epoch: epoch + 2, kept_tick }), snapshot(seated()));
  }

  assert.deepEqual(told, [false, true]);
});
