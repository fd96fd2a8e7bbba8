import assert from "node:assert/strict";
import { test } from "node:test";
import { Feed } from "../hordehost_web/client/index.js";
import { SyncCheck } from "../hordehost_web/client/sync.js";
import { COLUMNS } from "../hordehost_web/client/table.js";
import { documented } from "./rig.js";

const steps = documented("view-vectors.json");
const receive = (feed, step) => feed.receive(Buffer.from(step.msgpack, "hex"));

function occupied({ cells }) {
  const row = (_, at) => [at, ...cells.subarray(at * COLUMNS, at * COLUMNS + 8)];
  return Array.from({ length: cells.length / COLUMNS }, row).filter(([, id]) => id);
}

test("a view with late motions gives the vectors' rows, changes and checksums", () => {
  const [feed, heard] = [new Feed(), { enemy_entered: [], enemy_left: [], frame: [] }];
  for (const name in heard) feed.on(name, (news) => heard[name].push(news.id));

  for (const step of steps) {
    const message = receive(feed, step);

    assert.deepEqual(heard.enemy_entered.splice(0), step.entered ?? []);
    assert.deepEqual(heard.enemy_left.splice(0), step.left ?? []);
    const frames = heard.frame.splice(0).length;
    if (step.entered) assert.equal(frames, 0);
    if (step.rows) {
      assert.deepEqual([occupied(message.table), frames], [step.rows, Number(step.is_new)]);
      const rows = step.rows.filter(([row]) => row >= feed.scenario.seats);
      assert.deepEqual(
        [...feed.room.enemies.values()].map(({ id, x, z }) => [id, x, z]),
        rows.map((row) => [row[1], row[5] / 100, row[7] / 100]).sort(([a], [b]) => a - b),
      );
    }
    if (message.type === "digest") {
      const reply = new SyncCheck().answer(message, feed.room);
      assert.deepEqual([reply.checksum, reply.view], [step.checksum, undefined]);
    }
  }
});

test("a view's frames bring each event once, with those of ticks whose motion was late", () => {
  const [feed, told, framed] = [new Feed(), [], []];
  feed.on("event", ({ seq }) => told.push(seq));
  feed.on("frame", ({ events }) => framed.push(...events.map(({ seq }) => seq)));

  for (const step of steps) receive(feed, step);

  assert.ok(told.length > 20);
  assert.deepEqual(framed, told);
});
