// Times the client on the stream that javascript.py gives it on stdin.

import { buffer } from "node:stream/consumers";
import { Feed } from "../clients/js/hordehost_web/client/index.js";

const format = process.argv[2];
const PASSES = 5;
const SCENES = 1000;

const stream = await buffer(process.stdin);
const messages = [];
for (let at = 0; at < stream.length; ) {
  const data = stream.subarray(at + 4, at + 4 + stream.readUInt32LE(at));
  messages.push(format === "json" ? data.toString() : data);
  at += 4 + data.length;
}

/** The median CPU time of `work` in microseconds, garbage collection included. */
function cpuUs(work) {
  const times = Array.from({ length: PASSES }, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return user + system;
  });
  return times.sort((a, b) => a - b)[PASSES >> 1];
}

let feed;
const framesUs = cpuUs(() => {
  feed = new Feed(format);
  for (const message of messages) feed.receive(message);
});
const { tick, enemies } = feed.room;
const scenesUs = cpuUs(() => {
  for (let count = 0; count < SCENES; count++) feed.sceneAt(tick - 4 + (4 * count) / SCENES);
});

console.log(
  JSON.stringify({
    enemies: enemies.size,
    bytes_per_frame: Math.round(stream.length / tick),
    frame_us: Math.round(framesUs / tick),
    scene_us: Math.round(scenesUs / SCENES),
  }),
);
