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
  settled,
  snapshot,
  spawned,
  welcome,
} from "./rig.js";

const SQUARE = {
  ...{ version: 1, vertices: [-9, 0, -9, 9, 0, -9, 9, 0, 9, -9, 0, 9], polygons: [[0, 1, 2, 3]] },
  ...{ links: [], markers: {}, baked_radius: 0, collision: [] },
};
const AHEAD = [0, 0, 1];

/** A solid player, 15 cm from a grunt. */
async function facing(net, changes, facts = []) {
  const fetch = async () => ({ ok: true, arrayBuffer: async () => pack(SQUARE) });
  const client = net.client({ predict: true, fetch });
  const connected = client.connect();
  const room = { ...seated(), spawns: [spawned(1, AHEAD)], enemies: [enemy(1, AHEAD, changes)] };
  const scenario = { ...SCENARIO, blockers: { grunt: [45, 0, 180] } };
  await net.last.say(
    welcome({ scenario }),
    snapshot({ ...room, facts: [...room.facts, ...facts] }),
  );
  await settled();
  return connected;
}

const reach = (client, controls) => client.predict({ move_z: 1, ...controls })[2].toFixed(2);

test("an enemy blocks, unless it is entering, dead, charging or on a link", async (t) => {
  const net = network(t);

  assert.equal(reach(await facing(net)), "0.15");
  for (const state of ["entering", "dead", "charging"]) {
    assert.equal(reach(await facing(net, { state })), "0.25");
  }
  assert.equal(reach(await facing(net, {}, [{ event: "on_links_changed", ids: [1] }])), "0.25");
});

test("an input meets the enemies of the later tick on screen", async (t) => {
  const net = network(t);
  const client = await facing(net);

  await net.last.say(frame(2, { enemies: [enemy(1, [0, 0, 5])] }));

  assert.equal(reach(client, { tick: 1 }), "0.15");
  assert.equal(reach(client, { tick: 1, fraction: 0.5 }), "0.25");
});

test("a solid player follows the state if the host met other enemies", async (t) => {
  const net = network(t);
  const client = await facing(net);
  client.input({ move_z: 1 });

  const players = [{ ...seated().players[0], position: [0, 0, 0.25] }];
  await net.last.say(frame(2, { acks: [1, 0], players }));

  assert.deepEqual(client.predict(), [0, 0, 0.25]);
});

test("a solid player's teleport is not eased", async (t) => {
  const net = network(t);
  const client = await facing(net);

  const events = [moved({ reason: "teleport", placement: 2, x: 1 })];
  const players = [{ ...seated().players[0], position: [1, 0, 0] }];
  await net.last.say(frame(2, { events, players }));

  assert.equal(client.scene().players[0].x, 1);
});
