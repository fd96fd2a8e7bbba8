import assert from "node:assert/strict";
import { test } from "node:test";
import { drawSenses } from "../hordehost_web/viewer/map/senses.js";

const kinds = { sentry: { size: 1, senses: { sight: 10, cone: 90 } }, grunt: { size: 1 } };

function cones(kind, state) {
  let count = 0;
  const context = { beginPath() {}, moveTo() {}, arc() {}, fill: () => count++ };
  drawSenses({
    painter: { use: () => ({ context }) },
    camera: { scale: 10, screenX: (x) => x, screenY: (z) => z, sees: () => true },
    scene: { enemies: [{ kind, state, x: 0, z: 0, facing: 0 }] },
    room: { lures: new Map() },
    scenario: { kinds },
  });
  return count;
}

test("the viewer draws a cone of sight for a sentry until it gives chase", () => {
  assert.equal(cones("sentry", "idle"), 1);
  assert.equal(cones("sentry", "chasing"), 0);
  assert.equal(cones("grunt", "idle"), 0);
});
