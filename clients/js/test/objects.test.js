import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, network, seated, snapshot } from "./rig.js";

const listed = { event: "objects_listed", type: "gem", ids: [1, 2], ends_ticks: [] };
const crate = { id: 3, type: "crate", position: [0, 0, 0], yaw: 90, health: 9, ends_tick: null };

test("objects come in snapshots and events, and are drawn on their way", async (t) => {
  const net = network(t);
  const { facts, players } = seated();
  const gems = { ...listed, centimetres: [400, 0, 0, 150, 0, -25] };
  const { room } = await net.playing({}, snapshot({ players, facts: [...facts, gems] }));
  const ticks = { from_tick: 2, arrives_tick: 6 };
  const events = [
    { event: "object_placed", ...crate },
    { event: "object_attracted", id: 1, seat: 0, start: [4, 0, 0], ...ticks },
    { event: "object_moved", id: 3, start: [0, 0, 0], position: [0, 0, 8], yaw: 0, ...ticks },
    { event: "object_damaged", id: 3, health: 4 },
  ].map((event, at) => ({ ...event, seq: at + 1 }));

  await net.last.say(frame(2, { seq: 4, events, players }));

  const scene = { tick: 3, players: [{ seat: 0, x: 0, y: 0, z: 0 }] };
  const drawn = [...room.objects.values()].map((it) => [it.health, ...it.positionIn(scene)]);
  assert.deepEqual(drawn, [
    [0, 3, 0, 0],
    [0, 1.5, 0, -0.25],
    [4, 0, 0, 2],
  ]);

  await net.last.say(frame(3, { seq: 5, events: [{ event: "object_removed", id: 1, seq: 5 }] }));
  assert.deepEqual([...room.objects.keys()], [2, 3]);
  await net.last.say(snapshot({ ...seated(), tick: 4, seq: 5 }));
  assert.equal(room.objects.size, 0);
});
