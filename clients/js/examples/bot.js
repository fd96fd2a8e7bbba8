// A bot that circles, shoots at the nearest enemy, and prints each event as a line of JSON.
//
//   node bot.js ws://127.0.0.1:7420/rooms/demo [--name NAME] [--format json] [--seconds S]
//
// It leaves when the time is up or it is interrupted, and then prints a summary on stderr.

import { parseArgs } from "node:util";
import { Client } from "hordehost";

/** @import { Controls, Format, Scene, ScenePlayer } from "hordehost" */

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    name: { type: "string", default: "Node" },
    format: { type: "string", default: "msgpack" },
    seconds: { type: "string" },
  },
});

/**
 * @param {Scene} scene
 * @param {ScenePlayer} me
 * @returns {Controls}
 */
function decide(scene, me) {
  /** @param {{ x: number, z: number }} other */
  const distance = ({ x, z }) => Math.hypot(x - me.x, z - me.z);
  const living = scene.enemies.filter((enemy) => enemy.state !== "dead");
  const [target] = living.sort((a, b) => distance(a) - distance(b));
  const walk = { move_x: Math.cos(scene.tick / 15), move_z: Math.sin(scene.tick / 15) };
  if (!target) return walk;
  const yaw = (Math.atan2(target.x - me.x, target.z - me.z) * 180) / Math.PI;
  return { ...walk, yaw, fire: true };
}

const format = /** @type {Format} */ (values.format);
const client = new Client(positionals[0], { name: values.name, format });
client.on("event", (event) => console.log(JSON.stringify(event)));
client.drive(() => {
  const scene = client.scene();
  const me = scene.players.find((player) => player.seat === client.seat);
  return me && decide(scene, me);
});
client.connect().catch(() => {}); // `closed` has the same error.

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => client.leave());
if (values.seconds) setTimeout(() => client.leave(), 1000 * Number(values.seconds)).unref();

const error = await client.closed;
const { seat, host, stats, report } = client;
console.error(JSON.stringify({ seat, host, ...stats, report, error: error?.message ?? null }));
process.exitCode = error ? 1 : 0;
