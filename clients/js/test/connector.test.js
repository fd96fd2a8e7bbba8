import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, network, snapshot, welcome } from "./rig.js";

const refused = (code, retry) => ({ type: "refused", code, reason: `it is ${code}`, retry });
const hostsTried = (net) => net.sockets.map((socket) => socket.host).join(" ");

test("a client that loses its host says who it is to another, and the lost one last", async (t) => {
  const net = network(t);
  const client = await net.playing();
  await net.last.say(frame(2, { seq: 7 }), { type: "notice", seq: 3, name: "loot" });

  await net.last.drop();
  await net.last.say(refused("busy", true));
  await net.last.open();

  assert.equal(hostsTried(net), "a b a");
  assert.equal(client.status, "reconnecting");
  const { token, epoch, seq, noticed } = net.last.sent[0];
  assert.deepEqual([token, epoch, seq, noticed], ["secret", 1, 7, 3]);
});

test("a host that is silent for over a second is left", async (t) => {
  const net = network(t);
  await net.playing();

  await net.wait(1000);
  assert.equal(hostsTried(net), "a");
  await net.wait(250);
  assert.equal(hostsTried(net), "a b");
});

test("a host may hold a hello for some seconds, but not a handshake", async (t) => {
  const net = network(t);
  await net.playing();
  await net.last.drop();

  await net.wait(2250);
  await net.last.open();
  await net.wait(11_000);

  assert.equal(hostsTried(net), "a b a");
});

test("a paused host is given three seconds", async (t) => {
  const net = network(t);
  const client = await net.playing();
  const pause = async (times) => {
    for (let time = 0; time < times; time++) {
      await net.sockets[0].say({ type: "paused", reason: "" });
      await net.wait(500);
    }
  };

  await pause(6);
  assert.deepEqual([client.status, hostsTried(net)], ["paused", "a"]);
  await net.last.say(frame(2));
  assert.equal(client.status, "playing");
  await pause(7);
  assert.equal(hostsTried(net), "a b");
});

test("a host that waits for the party of a save is not left", async (t) => {
  const net = network(t);
  const client = await net.playing();

  for (let time = 0; time < 20; time++) {
    await net.last.say({ type: "paused", reason: "", waiting: [1], seconds: 30 });
    await net.wait(500);
  }

  assert.deepEqual([client.gathering.waiting, hostsTried(net)], [[1], "a"]);
});

test("a hello leaves out the fields that an older host would refuse", async (t) => {
  const net = network(t);
  await net.playing();

  const [hello] = net.last.heard("hello");
  assert.deepEqual(Object.keys(hello), ["type", "name", "scenario", "nonce"]);
});

test("a hand-off uses the socket that was prepared for it", async (t) => {
  const net = network(t);
  const client = await net.playing();
  const [old] = net.sockets;

  await old.say({ type: "prepare", url: "ws://b" });
  assert.equal(old.heard("standby").length, 0);
  await net.last.open();
  assert.equal(old.heard("standby").length, 1);
  await old.say({ type: "redirect", url: "ws://b" });
  await net.last.say(welcome({ epoch: 2, host: "b" }), snapshot());

  assert.equal(hostsTried(net), "a b");
  assert.deepEqual(
    net.last.sent.slice(0, 2).map(({ type, redirected }) => [type, redirected]),
    [
      ["standby", undefined],
      ["hello", true],
    ],
  );
  assert.deepEqual([client.status, client.url, client.stats.migrations], ["playing", "ws://b", 1]);
});

test("a host with an older copy of the room is left, unless it was rewound", async (t) => {
  const net = network(t);
  const client = await net.playing();
  await net.last.drop();

  await net.last.say(welcome({ epoch: 0, host: "stale" }), snapshot());
  assert.deepEqual([client.status, client.host], ["reconnecting", "a"]);
  await net.last.say(welcome({ epoch: 0, host: "c", rewound: true }), snapshot());
  assert.deepEqual([client.status, client.host], ["playing", "c"]);
});

test("hosts that redirect in a circle are not followed without a pause", async (t) => {
  const net = network(t);
  net.client().connect();

  for (let hop = 0; hop < 20; hop++) await net.last.say({ type: "redirect", url: "ws://a" });

  assert.equal(net.sockets.length, 9);
});

test("what began encrypted never goes to a host that is not", async (t) => {
  const net = network(t);
  net.client({}, "wss://a/rooms/r").connect();

  await net.last.say(welcome(), snapshot(), { type: "hosts", urls: ["ws://b"] });
  await net.last.say({ type: "prepare", url: "ws://c" }, { type: "redirect", url: "ws://c" });

  assert.equal(hostsTried(net), "a a");
});

test("a join keeps its nonce and gets a fresh ticket for each attempt", async (t) => {
  const net = network(t);
  let tickets = 0;
  net.client({ ticket: async () => `ticket ${++tickets}` }).connect();

  await net.last.say(refused("not_ready", true));
  await net.wait(50);
  await net.last.open();

  const [first, second] = net.sockets.map((socket) => socket.sent[0]);
  assert.deepEqual(second, { ...first, ticket: "ticket 2" });
  assert.match(first.nonce, /^[0-9a-f]{32}$/);
});

test("a join that never succeeds gives up, and says what went wrong last", async (t) => {
  const net = network(t);
  t.mock.method(Math, "random", () => 0.5);
  const failed = assert.rejects(
    net.client({ connectTimeoutMs: 3000 }).connect(),
    /room r was not reached in 3 s \(ws:\/\/a: it is at_capacity\)/,
  );

  for (let ms = 0; ms < 3000; ms += 50) {
    await net.last.say(refused("at_capacity", true));
    await net.wait(50);
  }

  await failed;
  assert.ok(net.sockets.length < 10, "the pause grows");
});

test("a final refusal ends the client and all that waits on it", async (t) => {
  const net = network(t);
  const client = await net.playing();
  const waiting = [client.request("start"), client.next("frame")];
  const failed = waiting.map((each) => assert.rejects(each, { name: "Refused", code: "kicked" }));

  await net.last.say(refused("kicked", false));
  await net.wait(3000);

  await Promise.all(failed);
  assert.equal((await client.closed).code, "kicked");
  await assert.rejects(client.connect(), { code: "kicked" });
  assert.equal(hostsTried(net), "a");
});

test("a leave that crosses a hand-off follows the room", async (t) => {
  const net = network(t);
  const client = await net.playing();

  client.leave();
  await net.last.say({ type: "redirect", url: "ws://b" });
  await net.last.say(welcome({ epoch: 2 }));
  await net.last.drop();

  assert.deepEqual([hostsTried(net), net.last.heard("leave").length], ["a b", 1]);
  assert.equal(await client.closed, null);
});

test("an address that is not a room's is refused at once", (t) => {
  const net = network(t);
  for (const url of ["ws://a", "a:7420/rooms/r", "ws://a/rooms/my room", "ws://a/rooms/r?x"]) {
    assert.throws(() => net.client({}, url), /write ws:\/\/HOST:PORT/, url);
  }
  assert.equal(net.client({}, " https://a/game/rooms/r/\n").url, "wss://a/game");
});
