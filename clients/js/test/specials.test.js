import assert from "node:assert/strict";
import { test } from "node:test";
import { pack } from "../hordehost_web/client/msgpack.js";
import {
  enemy,
  frame,
  moved,
  network,
  SCENARIO,
  seated,
  snapshot,
  spawned,
  welcome,
} from "./rig.js";

const SQUARE = {
  ...{ version: 1, vertices: [-9, 0, -9, 9, 0, -9, 9, 0, 9, -9, 0, 9], polygons: [[0, 1, 2, 3]] },
  ...{ links: [], markers: {}, baked_radius: 0, collision: [] },
};
const fetch = async () => ({ ok: true, arrayBuffer: async () => pack(SQUARE) });
const [GRABBED_TICK, RELEASED_TICK, TRIP_TICKS] = [20, 45, 3];

/** A player runs along x, is pulled along z at 4 m/s, and runs on. A picture takes 10 ms. */
async function pulled(t, movement) {
  const net = network(t);
  const client = net.client({ predict: true, fetch });
  const connected = client.connect();
  await net.last.say(
    welcome({ scenario: { ...SCENARIO, players: { movement } } }),
    snapshot(seated()),
  );
  await connected;
  let [x, z, own] = [0, 0, [0, 0, 0]];
  const [shown, placed] = [[], []];
  client.on("placed", (at) => {
    own = at;
    placed.push(at);
  });
  for (let tick = 2; tick < 60; tick++) {
    client.input(movement === "poses" ? { position: own } : { move_x: 1 });
    const [ack, isHeld] = [
      Math.max(0, tick - 1 - TRIP_TICKS),
      tick > GRABBED_TICK && tick <= RELEASED_TICK,
    ];
    if (isHeld) z += 0.2;
    else if (ack) x += 0.25;
    const events = {
      [GRABBED_TICK]: [{ event: "grabbed", id: 1, seat: 0 }, moved({ ack, x, z, speed: 0 })],
      [RELEASED_TICK]: [{ event: "released", id: 1, seat: 0 }, moved({ ack, x, z, placement: 2 })],
    }[tick];
    const players = [{ seat: 0, position: [x, 0, z], facing: 0, health: 100, state: "alive" }];
    await net.last.say(frame(tick, { acks: [ack, 0], players, events: events ?? [] }));
    for (let picture = 0; picture < 5; picture++) {
      await net.wait(10);
      const me = client.scene().players[0];
      own =
        movement === "inputs" || client.isDragged ? [me.x, me.y, me.z] : [own[0] + 0.05, 0, own[2]];
      shown.push(own);
    }
  }
  const jumps = shown
    .slice(1)
    .map(([x, , z], at) => Math.hypot(x - shown[at][0], z - shown[at][2]));
  return { jumpM: Math.max(...jumps.slice(50)), endZ: own[2], placed };
}

for (const movement of ["inputs", "poses"]) {
  test(`with ${movement}, a pulled player never jumps at a round trip of 150 ms`, async (t) => {
    const { jumpM, endZ, placed } = await pulled(t, movement);

    t.diagnostic(`the largest step is ${jumpM.toFixed(3)} m`);
    assert.ok(jumpM < 0.12, `${jumpM} m`);
    assert.deepEqual([endZ.toFixed(2), placed.length], ["5.00", 1]);
  });
}

test("a transformed enemy has its new kind and figures, and the rules' marks are kept", async (t) => {
  const net = network(t);
  const room = snapshot({ ...seated(), spawns: [spawned(1)], enemies: [enemy(1, [0, 0, 0])] });
  const client = await net.playing({}, room);
  const change = { event: "transformed", id: 1, kind: "brute", speed: 1.5, health: 200 };

  await net.last.say(frame(2, { seq: 2, events: [change, { event: "telegraphed", id: -1 }] }));
  const { kind, spawn } = client.room.enemies.get(1);
  assert.deepEqual([kind, spawn.health, [...client.room.telegraphs.keys()]], ["brute", 200, [-1]]);
  await net.last.say(frame(3, { seq: 3, events: [{ event: "telegraph_ended", id: -1 }] }));
  assert.equal(client.room.telegraphs.size, 0);
});
