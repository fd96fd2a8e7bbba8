import assert from "node:assert/strict";
import { test } from "node:test";
import { Feed } from "../hordehost_web/client/index.js";
import { enemy, frame, moved, SCENARIO, seated, snapshot, spawned, welcome } from "./rig.js";

/** A feed whose snapshot of tick 0 came at time 0, and a way to tell it more. */
function fed(room) {
  const feed = new Feed("json");
  const tell = (message, atMs = 50 * message.tick) => feed.receive(JSON.stringify(message), atMs);
  tell(welcome(), 0);
  tell(snapshot({ tick: 0, ...room }));
  return [feed, tell];
}

const oneEnemy = (changes) => ({ spawns: [spawned(1)], enemies: [enemy(1, [0, 0, 0], changes)] });

test("the scene is between the two ticks a tick behind the stream, and turns the short way", () => {
  const [feed, tell] = fed(oneEnemy({ facing: 350 }));
  tell(frame(1, { enemies: [enemy(1, [1, 0, -2], { facing: 30, health: 5 })] }));

  const { tick, enemies } = feed.scene(75);

  const { x, z, facing, health } = enemies[0];
  assert.deepEqual([tick, x, z, facing, health], [0.5, 0.5, -1, 10, 40]);
});

test("an enemy appears and goes when the scene reaches its tick", () => {
  const [feed, tell] = fed(oneEnemy());
  const events = [{ event: "despawned", id: 1 }, spawned(2)];
  tell(frame(1, { events, enemies: [enemy(2, [1, 0, 0])] }));

  const shown = (tick) => feed.sceneAt(tick).enemies.map(({ id, x }) => [id, x]);

  assert.deepEqual([shown(0.9), shown(1)], [[[1, 0]], [[2, 1]]]);
});

test("a teleport is not drawn on its way, nor carried on through a stall", () => {
  const [feed, tell] = fed(oneEnemy());
  tell(frame(1, { enemies: [enemy(1, [30, 0, 0])] }));

  assert.equal(feed.sceneAt(0.5).enemies[0].x, 0);
  assert.deepEqual([feed.scene(5000).tick, feed.scene(5000).enemies[0].x], [4, 30]);
});

const walking = (tick, x = tick) => frame(tick, { enemies: [enemy(1, [x, 0, 0])] });
const drawnX = (feed, nowMs) => Math.round(1000 * feed.scene(nowMs).enemies[0].x) / 1000;

test("past the latest frame an enemy walks on for 150 ms, and then waits", () => {
  const [feed, tell] = fed(oneEnemy());
  tell(walking(1));

  assert.deepEqual(
    [125, 200, 250, 900].map((ms) => drawnX(feed, ms)),
    [1.5, 3, 4, 4],
  );
  assert.equal(feed.sceneAt(3).enemies[0].x, 1);
});

test("an enemy that stopped in a lost frame returns to its place over 150 ms", () => {
  const [feed, tell] = fed(oneEnemy());
  tell(walking(1));
  assert.equal(drawnX(feed, 125), 1.5);

  for (const tick of [3, 4, 5]) tell(walking(tick, 1));

  assert.deepEqual(
    [125, 200, 275].map((ms) => drawnX(feed, ms)),
    [1.5, 1.25, 1],
  );
});

test("a replay, which may be paused, and a room that gathers are not drawn ahead", () => {
  const [[replay, tell], [gathering]] = [fed(oneEnemy()), fed(oneEnemy())];
  tell(welcome({ scenario: { ...SCENARIO, replay: { first_tick: 0, last_tick: 9 } } }), 0);
  tell(walking(1));

  assert.deepEqual([replay.scene(900).tick, drawnX(replay, 900)], [1, 1]);
  assert.equal(gathering.scene(900).tick, 0);
});

for (const [line, lateMs, delayMs] of [
  ["steady", 0, 50],
  ["jittery", 40, 90],
  ["stalling", 200, 50],
]) {
  test(`on a ${line} line, with a tenth of frames ${lateMs} ms late, the delay is ${delayMs}`, () => {
    const [feed, tell] = fed(oneEnemy());
    for (let tick = 1; tick < 60; tick++) tell(frame(tick), 50 * tick + (tick % 10 ? 0 : lateMs));

    assert.equal(Math.round(2950 - 50 * feed.scene(2950).tick), delayMs);
  });
}

const standing = (x) => ({ players: [{ ...seated().players[0], position: [x, 0, 0] }] });

for (const [cause, message, between] of [
  ["a respawn", frame(1, { events: [moved({ reason: "respawn" })], ...standing(1) }), 0],
  ["a teleport", frame(1, { events: [moved({ reason: "teleport" })], ...standing(1) }), 0],
  ["knockback", frame(1, { events: [moved({ reason: "knockback" })], ...standing(1) }), 0.5],
  ["a new placement", snapshot({ ...seated({ reason: "none", placement: 2 }), ...standing(1) }), 0],
  ["a repair", snapshot({ ...seated({ reason: "none" }), ...standing(1) }), 0.5],
]) {
  test(`half-way through a metre moved by ${cause}, a player is drawn at ${between}`, () => {
    const [feed, tell] = fed(seated());
    tell(message);
    tell(frame(2, standing(2)));

    const drawn = [0.5, 1, 1.5].map((tick) => feed.sceneAt(tick).players[0].x);

    assert.deepEqual(drawn, [between, 1, 1.5]);
  });
}

test("a frame without state brings its events and moves nothing", () => {
  const [feed, tell] = fed(oneEnemy());

  tell({ type: "frame", tick: 5, seq: 1, acks: [], events: [spawned(2, [4, 0, 0])] });

  assert.deepEqual([feed.room.tick, feed.room.enemies.get(2).position], [0, [4, 0, 0]]);
});

test("frames that come with jitter and a drifting clock still give a steady picture", () => {
  const [feed, tell] = fed(oneEnemy());
  let [seed, next, dueMs, last] = [1, 1, 50, 0];
  const steps = [];

  for (let nowMs = 0; nowMs < 60_000; nowMs += 10) {
    while (dueMs <= nowMs) {
      tell(frame(next++), nowMs);
      seed = (seed * 48271) % 2147483647;
      dueMs = next * 50.25 + (seed % 40);
    }
    const { tick } = feed.scene(nowMs);
    if (nowMs > 200) steps.push(tick - last);
    last = tick;
  }

  assert.ok(Math.min(...steps) >= 0 && Math.max(...steps) < 0.5);
  const uneven = steps.filter((step) => Math.abs(step - 0.2) > 0.021);
  assert.ok(uneven.length < steps.length / 8, `${uneven.length} of ${steps.length} are uneven`);
});

test("a replay at four times the speed is drawn at that speed", (t) => {
  t.mock.method(performance, "now", () => 0);
  const [feed, tell] = fed(oneEnemy());
  feed.speed = 4;

  for (let tick = 1; tick <= 40; tick++) tell(frame(tick), tick * 12.5);

  assert.ok(Math.abs(feed.scene(506.25).tick - 39.5) < 1e-9);
});

test("a projectile flies on its arc, and a slow wears off by itself", () => {
  const shot = { id: 1, position: [0, 2, 0], velocity: [20, 0, 0], gravity: 10, from_tick: 0 };
  const facts = [
    { event: "projectile_launched", ...shot },
    { event: "slowed", id: 1, ends_tick: 5 },
  ];
  const [feed, tell] = fed({ ...oneEnemy(), facts });
  const { room } = feed;

  tell(frame(4));
  const [{ x, y }] = feed.sceneAt(2).projectiles;
  assert.deepEqual([x, y, room.enemies.get(1).slowed.ends_tick], [2, 1.95, 5]);
  tell(frame(5, { events: [{ event: "projectile_ended", id: 1 }] }));
  assert.deepEqual([feed.sceneAt(5).projectiles, room.enemies.get(1).slowed], [[], null]);
});

test("a lure lasts until its event, or until a snapshot that lacks it", () => {
  const placed = (id) => ({ event: "lure_placed", id, position: [0, 0, 0], radius: 9 });
  const [{ room }, tell] = fed({ facts: [placed(1)] });

  tell(frame(2, { events: [placed(2), { event: "lure_ended", id: 1 }] }));
  assert.deepEqual([...room.lures.keys()], [2]);
  room.restore(snapshot({ tick: 3 }));
  assert.equal(room.lures.size, 0);
});

test("what a room knows of a seat goes with its player", () => {
  const facts = [
    { event: "player_joined", seat: 1, name: "Ann" },
    { event: "leader_changed", seat: 1 },
    { event: "score_changed", seat: 1, score: 9 },
    { event: "player_property", seat: 1, key: "gold", value: 3 },
    { event: "room_property", key: "shop", value: "open" },
    { event: "door_changed", door: "gate", open: true },
  ];
  const [{ room }, tell] = fed({ facts });
  const known = () => [
    room.leader,
    room.latest("score_changed", 1)?.score,
    room.players.get(1)?.props.get("gold"),
    room.props.has("shop"),
    room.latest("door_changed", "gate").open,
  ];
  assert.deepEqual(known(), [1, 9, 3, true, true]);

  const events = [
    { event: "player_left", seat: 1 },
    { event: "room_property", key: "shop", value: null },
  ];
  tell(frame(1, { events }));

  assert.deepEqual(known(), [null, undefined, undefined, false, true]);
});
