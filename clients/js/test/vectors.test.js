import assert from "node:assert/strict";
import { test } from "node:test";
import { codecFor } from "../hordehost_web/client/codecs.js";
import { Feed } from "../hordehost_web/client/index.js";
import { unpack } from "../hordehost_web/client/msgpack.js";
import { checksum } from "../hordehost_web/client/sync.js";
import { documented } from "./rig.js";

const vectors = documented("protocol-vectors.json");
const wire = {
  msgpack: (vector) => Uint8Array.from(Buffer.from(vector.msgpack, "hex")),
  json: (vector) => JSON.stringify(vector.json),
};
const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
const asText = (value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : value);
const POSE = ["position", "facing", "health", "state"];

test("each message from a client is encoded as the vectors have it", () => {
  for (const vector of vectors.from_client) {
    const bytes = codecFor("msgpack").encode(vector.json);
    // JavaScript writes 9.0 as 9, and leaves the defaults within a view to the host.
    if (vector.json.view) {
      const [ours, theirs] = [unpack(bytes), unpack(wire.msgpack(vector))];
      assert.deepEqual(ours, theirs.with(3, pick(theirs[3], Object.keys(vector.json.view))));
    } else {
      assert.equal(Buffer.from(bytes).toString("hex"), vector.msgpack);
    }
    const viaJson = JSON.parse(codecFor("json").encode(vector.json));
    assert.deepEqual(codecFor("msgpack").encode(viaJson), bytes);
  }
});

for (const format of ["msgpack", "json"]) {
  test(`a host's stream in ${format} gives the vectors' events, state and checksums`, () => {
    const feed = new Feed(format);
    const heard = [];
    feed.on("event", (event) => heard.push(event));
    let digests = 0;

    for (const vector of vectors.from_host) {
      const { json } = vector;
      const message = feed.receive(wire[format](vector));

      const { players, enemies, spawns, ...plain } = json;
      const fields = Object.keys(plain).map((key) => [key, asText(message[key])]);
      assert.deepEqual(Object.fromEntries(fields), plain);
      assert.deepEqual(heard.splice(0), json.events ?? []);
      for (const spawn of spawns ?? []) {
        assert.deepEqual(feed.room.enemies.get(spawn.id).spawn, { event: "spawned", ...spawn });
      }
      if (players) {
        const shown = (bodies, keys) => [...bodies.values()].map((it) => pick(it, keys));
        assert.deepEqual(shown(feed.room.players, ["seat", ...POSE]), players);
        assert.deepEqual(
          shown(feed.room.enemies, ["id", "kind", ...POSE]),
          enemies.toSorted((a, b) => a.id - b.id),
        );
      }
      if (json.type === "digest") {
        assert.equal(checksum(feed.room), json.checksum);
        digests++;
      }
    }
    assert.ok(digests > 0);
  });
}
