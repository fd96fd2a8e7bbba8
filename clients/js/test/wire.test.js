import assert from "node:assert/strict";
import { test } from "node:test";
import { codecFor } from "../hordehost_web/client/codecs.js";
import { Feed } from "../hordehost_web/client/index.js";
import { pack, unpack } from "../hordehost_web/client/msgpack.js";
import { checksum, SyncCheck } from "../hordehost_web/client/sync.js";
import { enemy, snapshot, spawned, welcome } from "./rig.js";

test("messages, events and fields of a later version are passed over", () => {
  const codec = codecFor("msgpack");

  const { events } = codec.decode(
    pack([
      0,
      5,
      11,
      [
        [9999, 1],
        [1, 4, "new"],
      ],
      [],
      null,
      null,
      7,
    ]),
  );

  assert.deepEqual(
    events.map(({ event, seq, id }) => [event, seq, id]),
    [["arrived", 11, 4]],
  );
  assert.equal(codec.decode(pack([9999])), null);
  assert.equal(codecFor("json").decode('{"type": "new"}'), null);
});

test("a value that is cut short is an error, whatever length it claims", () => {
  const whole = pack({ text: "x".repeat(40), list: [1.5, -70_000, 2 ** 40] });
  for (let length = 0; length < whole.length; length++) {
    assert.throws(() => unpack(whole.subarray(0, length)), /cut short/);
  }
  assert.throws(() => unpack(Uint8Array.of(0xdd, 255, 255, 255, 255)), /cut short/);
});

test("half a character is mended alike in both formats", () => {
  const hello = { type: "hello", name: "🙂🙂".slice(0, 3) };

  assert.equal(unpack(codecFor("msgpack").encode(hello))[1], "🙂\ufffd");
  assert.equal(JSON.parse(codecFor("json").encode(hello)).name, "🙂\ufffd");
});

/** A room of 600 enemies, a view that agrees with it, and a way to answer its digest. */
function crowd() {
  const ids = Array.from({ length: 600 }, (_, index) => index + 1);
  const feed = new Feed("json");
  const spawns = ids.map((id) => spawned(id));
  feed.receive(JSON.stringify(welcome()));
  feed.receive(
    JSON.stringify(snapshot({ spawns, enemies: ids.map((id) => enemy(id, [1, 0, 0])) })),
  );
  const shown = ids.map((id) => ({
    id,
    kind: "grunt",
    spawned_at: [0, 0, 0],
    position: [0, 0, 0],
  }));
  const syncCheck = new SyncCheck();
  const digest = { tick: 1, checksum: checksum(feed.room) };
  return [shown, (view, changes) => syncCheck.answer({ ...digest, ...changes }, feed.room, view)];
}

test("a game that agrees with the host sends only a checksum", () => {
  const [enemies, answer] = crowd();

  assert.equal(answer({ enemies }).view, undefined);
  assert.equal(answer().view, undefined);
  assert.equal(answer(undefined, { checksum: 1 }).view.enemies.length, 256);
  assert.deepEqual(answer({ enemies, waves: { Ring: 3 } }).view.waves, { Ring: 3 });
});

test("the range of a large view holds what differs, and stays with what keeps differing", () => {
  const [enemies, answer] = crowd();
  const rangeWithout = (...ids) => {
    const { view } = answer({ enemies: enemies.filter(({ id }) => !ids.includes(id)) });
    return [view.first_id, view.last_id];
  };

  assert.deepEqual(rangeWithout(300), [300, 556]);
  assert.deepEqual(rangeWithout(2, 300), [300, 556]);
  assert.deepEqual(rangeWithout(500), [500, undefined]);
});
