import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { Lane } from "../lane/lane.js";
import { readHead } from "../lane/packets.js";
import { ChunkReceiver } from "../lane/receiver.js";
import { Opener, Sealer } from "../lane/sealing.js";
import { documented } from "./rig.js";

const vectors = documented("lane-vectors.json");
const bytes = (text) => Buffer.from(text, "hex");
const hex = (data) => Buffer.from(data).toString("hex");
const [id, client_key, host_key] = Object.values(vectors.offer).slice(0, 3).map(bytes);

function lane() {
  const written = { websocket: [], datagrams: [] };
  const writers = Object.values(written).map((list) => (data) => list.push(Buffer.from(data)));
  return [new Lane({ id, client_key, host_key }, ...writers), written];
}

test("datagrams are sealed and opened as the vectors have it", () => {
  const [sealer, opener] = [new Sealer(client_key, id), new Opener(host_key, 0)];

  for (const row of vectors.sealing)
    assert.equal(hex(sealer.seal(bytes(row.plaintext))), row.datagram);
  for (const row of vectors.opening) {
    const plaintext = opener.open(bytes(row.datagram));
    assert.deepEqual(
      [plaintext && hex(plaintext), opener.lost],
      [row.plaintext, row.lost],
      row.case,
    );
  }
});

test("the client's end writes and delivers what the vectors' does", () => {
  const [end, written] = lane();

  for (const { now, call, data, ...expected } of vectors.dialogue) {
    const method = call.replace(/_(.)/, (_, letter) => letter.toUpperCase());
    const messages = end[method](...(data === null ? [] : [bytes(data)]), 1000 * now) ?? [];

    const [websocket, datagrams] = Object.values(written).map((list) => list.splice(0).map(hex));
    const seen = { messages: messages.map(hex), websocket, datagrams, is_up: end.isUp };
    assert.deepEqual(seen, expected, `${call} at ${now}`);
  }
});

test("a burst past the window, with long messages in it, arrives whole and in order", () => {
  const [[end, written], receiver] = [lane(), new ChunkReceiver()];
  end.receiveDatagram(new Sealer(host_key, bytes("")).seal(bytes("810102030405060708")), 0);
  const sent = Array.from({ length: 400 }, (_, at) => randomBytes([1120, 8960, 8961][at] ?? 9));

  for (const message of sent) end.send(message);
  end.flush(1);

  const packets = written.websocket.map((packet) => readHead(packet).chunks);
  assert.deepEqual(
    packets.flatMap((chunks) => receiver.read(chunks)),
    sent,
  );
});

for (const [fault, packet] of [
  ["cut short", "c100"],
  ["its mask is too long", `c100000021${"00".repeat(33)}`],
  ["a chunk that was not sent", "c100000100"],
  ["inside a chunk's head", "c100000000000000"],
  ["does not fit", "c100000000000000000009ff"],
  ["too far ahead", "c100000000000100000001ff"],
  ["split wrongly", "c100000000000000008001ff"],
]) {
  test(`a packet is refused with "${fault}"`, () => {
    assert.throws(() => lane()[0].receiveWebsocket(bytes(packet), 0), new RegExp(fault));
  });
}
