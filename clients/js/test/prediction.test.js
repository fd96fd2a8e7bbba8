import assert from "node:assert/strict";
import { test } from "node:test";
import { boxesOf } from "../hordehost_web/client/boxes.js";
import { Floor } from "../hordehost_web/client/floor.js";
import { pack } from "../hordehost_web/client/msgpack.js";
import {
  documented,
  frame,
  moved,
  network,
  SCENARIO,
  seated,
  settled,
  snapshot,
  welcome,
} from "./rig.js";

const walks = documented("movement-vectors.json");

test("every step of the movement vectors ends exactly where the host's does", () => {
  assert.ok(walks.length > 0);
  for (const { name, mesh, scenario, speed, start, steps, blockers } of walks) {
    const floor = new Floor(mesh, scenario.cuts);
    const [x, y, z] = start.position;
    const body = { poly: start.poly, x, y, z, push_x: 0, push_z: 0, speed };
    const doors = Object.fromEntries(
      Object.entries(scenario.doors).map(([it, { open }]) => [it, open]),
    );

    steps.forEach((step, number) => {
      Object.assign(doors, step.doors);
      floor.shut = new Set(Object.keys(doors).filter((door) => !doors[door]));
      if (step.objects) floor.boxes = boxesOf(step.objects, scenario.objects);
      for (const box of floor.boxes) box.setTick(step.tick);
      if (step.push) [body.push_x, body.push_z] = step.push;
      const [dtS, near] = [1 / scenario.tick_rate, () => blockers ?? []];
      floor.walk(body, step.move[0] / 32767, step.move[1] / 32767, dtS, near);
      floor.drift(body, dtS, near);

      const ours = [body.poly, body.x, body.y, body.z];
      assert.deepEqual(ours, [step.poly, ...step.position], `${name}, step ${number}`);
    });
  }
});

const SQUARE = {
  ...{ version: 1, vertices: [-9, 0, -9, 9, 0, -9, 9, 0, 9, -9, 0, 9], polygons: [[0, 1, 2, 3]] },
  ...{ links: [], markers: {}, baked_radius: 0, collision: [] },
};
const served = async () => ({ ok: true, arrayBuffer: async () => pack(SQUARE) });
const predicting = (net, fetch = served) => net.playing({ predict: true, fetch });

test("the player moves at once, glides there in a tick, and stays when the host agrees", async (t) => {
  const net = network(t);
  const client = await predicting(net);

  client.input({ move_x: 1, yaw: 90 });
  client.input({ move_x: 1, yaw: 90 });
  const { x, facing } = client.scene(25).players[0];
  await net.last.say(frame(2, { acks: [1, 0] }));

  assert.deepEqual([x, facing, client.predict()], [0.25, 90, [0.5, 0, 0]]);
  assert.deepEqual(client.predict({ move_z: -1 }), [0.5, 0, -0.25]);
});

test("a frame after lost ones takes all their inputs, and gives their credit back", async (t) => {
  const net = network(t);
  const client = await predicting(net);
  const standing = (x) => [{ ...seated().players[0], position: [x, 0, 0] }];
  const fill = () =>
    Array.from({ length: 30 }, () => client.input({ move_x: 0.2 })).filter(Boolean);
  assert.equal(fill().length, 20);
  const predicted = client.predict();

  await net.last.say(frame(11, { acks: [10, 0], players: standing(0.5) }));

  assert.deepEqual([client.predict(), fill().length], [predicted, 1]);
});

test("knockback goes on through lost frames, from the tick of its event", async (t) => {
  const net = network(t);
  const clients = [await predicting(net), await predicting(net)];
  const [steady, lossy] = net.sockets;
  const events = [moved({ tick: 2, push_x: 5, reason: "knockback" })];
  await steady.say(frame(2, { events }), frame(3), frame(4));
  const [x] = clients[0].predict();

  const rounded = [Math.round(100 * x) / 100, 0, 0];
  await lossy.say(frame(4, { events, players: [{ ...seated().players[0], position: rounded }] }));

  assert.ok(x > 0.3 && x !== rounded[0]);
  assert.deepEqual(clients[1].predict(), [x, 0, 0]);
});

test("after a correction, the inputs that the host has yet to take are played again", async (t) => {
  const net = network(t);
  const client = await predicting(net);
  for (let count = 0; count < 3; count++) client.input({ move_x: 1 });

  await net.last.say(frame(2, { acks: [1, 0], events: [moved({ ack: 1, x: 5, z: 2 })] }));

  assert.deepEqual(client.predict(), [5.5, 0, 2]);
});

test("a solid object stops the player, where it will be when the host plays the input", async (t) => {
  const net = network(t);
  const client = await predicting(net);
  client.room.scenario.objects = { cart: { size: [1, 1, 1], solid: true } };
  const cart = { id: 1, type: "cart", position: [1, 0, 0], yaw: 0, health: 0, ends_tick: null };
  const glide = { id: 1, start: [1, 0, 0], position: [2, 0, 0], from_tick: 2, arrives_tick: 10 };
  const events = [
    { event: "object_placed", ...cart },
    { event: "object_moved", ...glide, yaw: 0 },
    moved({}),
  ];

  await net.last.say(frame(2, { events }));
  for (let count = 0; count < 4; count++) client.input({ move_x: 1 });

  assert.equal(client.predict()[0].toFixed(9), "0.600000000");
});

test("the end of a stun is foreseen, and a status is known until it ends", async (t) => {
  const net = network(t);
  const client = await predicting(net);
  const stun = { event: "player_status", seat: 0, status: "stunned", stacks: 1, ends_tick: 4 };
  const end = { event: "next_speed_changed", seat: 0, after_tick: 4, speed: 5 };
  const { statuses } = client.room.players.get(0);

  await net.last.say(frame(2, { events: [stun, moved({ speed: 0 }), end] }));
  for (let count = 0; count < 3; count++) client.input({ move_x: 1 });
  assert.deepEqual([client.predict(), [...statuses.keys()]], [[0.25, 0, 0], ["stunned"]]);

  await net.last.say(frame(3, { acks: [1, 0] }));
  assert.deepEqual(client.predict({ move_x: 1 }), [0.5, 0, 0]);

  const events = [{ ...stun, stacks: 0 }, moved({ ack: 2 }), { ...end, after_tick: null }];
  await net.last.say(frame(4, { acks: [2, 0], events }));
  assert.deepEqual([client.predict(), statuses.size], [[0.25, 0, 0], 0]);
});

test("the player's own short teleport is not smoothed", async (t) => {
  const net = network(t);
  const client = await predicting(net);

  await net.last.say(frame(2, { events: [moved({ reason: "teleport", placement: 2, x: 1 })] }));

  assert.equal(client.scene().players[0].x, 1);
});

test("what was played before the mesh came is not forgotten", async (t) => {
  const net = network(t);
  let serve;
  const client = await predicting(
    net,
    () =>
      new Promise((resolve) => {
        serve = resolve;
      }),
  );
  for (let count = 0; count < 3; count++) client.input({ move_x: 1 });
  await net.last.say(frame(2, { acks: [2, 0] }));

  serve(served());
  await settled();

  assert.deepEqual(client.predict(), [0.75, 0, 0]);
});

test("without the mesh the game goes on, and the next host is asked for it", async (t) => {
  const net = network(t);
  const warned = t.mock.method(console, "warn", () => {});
  let fetch = async () => ({ ok: false, status: 503 });
  const client = await predicting(net, () => fetch());
  assert.deepEqual([client.input({ move_x: 1 }), client.predict()], [true, [0, 0, 0]]);
  assert.match(`${warned.mock.calls[0].arguments}`, /status 503/);

  fetch = served;
  await net.last.drop();
  await net.last.say(welcome({ epoch: 2 }), snapshot(seated()));

  assert.deepEqual(client.predict(), [0.25, 0, 0]);
});

test("a mesh that is still on its way is given up when the client closes", async (t) => {
  const signals = [];
  const client = await predicting(network(t), (_, { signal }) => {
    signals.push(signal);
    return new Promise((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason)),
    );
  });

  client.close();

  await assert.rejects(client.mesh(), /no host gave the mesh/);
  assert.deepEqual(
    signals.map(({ aborted }) => aborted),
    [true],
  );
});

test("no more inputs are on their way than the host would play", async (t) => {
  const net = network(t);
  const client = await net.playing({}, snapshot(seated({ credit: 1 })));
  const taken = () => Array.from({ length: 9 }, () => client.input()).filter(Boolean).length;

  assert.equal(taken(), 2);
  await net.last.say(frame(2, { acks: [0, 0] }), frame(3, { acks: [2, 0] }));
  assert.equal(taken(), 2);
});

test("inputs and claims carry the tick that was drawn", async (t) => {
  const net = network(t);
  const client = await net.playing();
  await net.wait(50);
  await net.last.say(frame(2));

  client.scene(62.5);
  client.input({ fire: true });
  client.claim([7]);

  const [input, claim] = net.last.sent.slice(-2);
  assert.deepEqual([input.tick, input.fraction], [1, 0.25]);
  assert.deepEqual(claim, { type: "claim", hits: [7], after: 1, tick: 1, fraction: 0.25 });
});

test("a pose has the number of the placement that the game was last told of", async (t) => {
  const net = network(t);
  const client = net.client();
  const placed = [];
  client.on("placed", (position) => placed.push(position));
  client.connect();
  const scenario = { ...SCENARIO, players: { movement: "poses" } };

  await net.last.say(welcome({ scenario }), snapshot(seated()));
  await net.last.say(frame(2, { events: [moved({ speed: 2 })] }));
  await net.last.say(frame(3, { events: [moved({ placement: 2, x: 4 })] }));
  client.input({ position: [4.1, 0, 0] });

  assert.deepEqual(placed, [
    [0, 0, 0],
    [4, 0, 0],
  ]);
  assert.equal(net.last.heard("pose")[0].placement, 2);
});

test("the round trip is the least of the latest, and dates the host's tick", async (t) => {
  const net = network(t);
  const client = await net.playing();

  await net.wait(200);
  await net.last.say(...[20, 100, 50].map((sent) => ({ type: "pong", sent, tick: 1 })));

  assert.deepEqual([client.roundTripMs, client.hostTick()], [100, 6]);
});
