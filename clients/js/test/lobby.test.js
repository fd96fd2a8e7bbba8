import assert from "node:assert/strict";
import { test } from "node:test";
import { Lobby } from "../hordehost_web/client/index.js";
import { network, settled, snapshot, welcome } from "./rig.js";

const found = (room) => ({ type: "room_found", room, code: "CODE", url: "ws://b" });

test("a quick-join follows redirects, keeps its nonce, and tries again if the room filled", async (t) => {
  const net = network(t);
  const joined = new Lobby("ws://a", net.options).quickJoin("arena");
  await settled();

  await net.last.say({ type: "redirect", url: "ws://b" });
  await net.last.say(found("one"));
  await net.last.say({ type: "refused", code: "room_full", reason: "", retry: false });
  await net.last.say(found("two"));
  await net.last.say(welcome(), snapshot());

  assert.equal((await joined).status, "playing");
  assert.deepEqual(
    net.sockets.map(({ url }) => url.slice("ws://".length)),
    ["a/lobby", "b/lobby", "b/rooms/one", "a/lobby", "b/rooms/two"],
  );
  assert.equal(net.sockets[1].sent[0].redirects, 1);
  assert.equal(net.last.sent[0].code, "CODE");
  assert.equal(new Set(net.sockets.map(({ sent }) => sent[0].nonce)).size, 1);
});

test("a lobby that is down gives way to the next host", async (t) => {
  const net = network(t);
  const listed = new Lobby("ws://a", { ...net.options, hosts: ["ws://b"] }).list();
  await settled();

  await net.last.drop();
  await net.last.say({ type: "room_list", rooms: [], total: 0 });

  assert.deepEqual([await listed, net.last.host], [{ rooms: [], total: 0 }, "b"]);
});
