// What a scenario puts on the ground: zones, paths, spawn points, turrets, doors and links.

import { boxCorners, PALETTE } from "./painter.js";

/** @import { RenderFrame } from "./frame.js" */
/** @import { Ground } from "./ground.js" */

const NAMES_FROM_SCALE = 7;

/** @param {RenderFrame} frame */
export function drawZones({ painter, camera, room, scenario }) {
  for (const [spawner, post] of Object.entries(scenario.posts)) {
    const state = room.latest("hubs_changed", spawner);
    for (const ends of post.spokes ?? []) {
      const isLit = ends.every((/** @type {string} */ hub) => state?.lit.includes(hub));
      painter.use(isLit ? PALETTE.warning : PALETTE.dim, 0.08, post.spoke_width * camera.scale);
      painter.line(
        camera.screen(post.hubs[ends[0]].position),
        camera.screen(post.hubs[ends[1]].position),
      );
    }
    for (const [name, hub] of Object.entries(post.hubs ?? {})) {
      const [x, y] = camera.screen(hub.position);
      const isLit = state?.lit.includes(name);
      const colour = isLit
        ? PALETTE.warning
        : state?.held.includes(name)
          ? PALETTE.shield
          : PALETTE.dim;
      painter.use(colour, isLit ? 0.12 : 0.06).disc(x, y, hub.radius * camera.scale);
      painter.use(colour, 0.55).ring(x, y, hub.radius * camera.scale);
      painter
        .use(colour)
        .label(isLit ? `${name}, lit` : name, x, y - hub.radius * camera.scale, 12);
    }
  }
}

/** @param {RenderFrame} frame @param {Ground["links"]} links */
export function drawPaths({ painter, camera, room, scenario }, links) {
  // Every group of spawn points makes a route, but only the pattern `path` walks one.
  const walked = Object.entries(scenario.posts)
    .filter(([name, post]) => {
      return post.show_path && room.latest("spawner_changed", name)?.pattern === "path";
    })
    .flatMap(([, post]) => post.routes);
  for (const route of scenario.routes) {
    if (!walked.includes(route.id)) continue;
    const points = route.points.map((/** @type {number[]} */ point) => camera.screen(point));
    painter.use(PALETTE.warning, 0.1, Math.max(4, camera.scale)).line(...points);
    painter.use(PALETTE.warning, 0.6).dashed(() => painter.line(...points));
  }
  painter.use("#c4b5fd", 0.6);
  for (const link of links) {
    const [start, end] = [camera.screen(link.start), camera.screen(link.end)];
    if (!camera.sees(...start, 200)) continue;
    if (link.ledge) {
      painter.line(start, end); // A map may have thousands of these.
      continue;
    }
    painter.dashed(() => painter.line(start, end));
    painter.disc(...end, 2.5);
    if (link.two_way) painter.disc(...start, 2.5);
  }
}

/** @param {RenderFrame} frame */
export function drawSpawnPoints(frame) {
  const { painter, camera, scenario, seconds } = frame;
  for (const [name, point] of Object.entries(scenario.spawn_points)) {
    const [x, y] = camera.screen(point.position);
    const radius = Math.max(4, 0.9 * camera.scale);
    const reach = radius + Math.max(point.size_x, point.size_z) * camera.scale;
    if (point.marker === "none" || !camera.sees(x, y, reach + 60)) continue;
    const colour = known(point.color);
    if (point.size_x || point.size_z) drawBox(frame, point, colour);
    if (point.marker === "portal") {
      painter.use(colour, 0.12).disc(x, y, radius);
      painter.use(colour, 0.8, 2);
      for (const start of [0, 1 / 3, 2 / 3]) {
        painter.ring(x, y, radius, start + seconds / 8, start + seconds / 8 + 0.24);
      }
    } else painter.use(colour, 0.7).ring(x, y, radius / 2);
    painter.use(colour, 0.7).disc(x, y, 2);
    if (frame.layers.has("names") && camera.scale > NAMES_FROM_SCALE) {
      painter.use(PALETTE.dim).label(name, x, y + radius + 10, 10);
    }
  }
}

/**
 * @param {RenderFrame} frame @param {RenderFrame["scenario"]["spawn_points"][string]} point
 * @param {string} colour
 */
function drawBox({ painter, camera }, point, colour) {
  const [x, y] = camera.screen(point.position);
  const corners = boxCorners(
    x,
    y,
    point.yaw,
    point.size_x * camera.scale,
    point.size_z * camera.scale,
  );
  painter.use(colour, 0.45, 1).dashed(() => painter.line(...corners));
}

const DOOR_BAR_PX = 28;
const BARRICADE_COLOUR = "#b9783f";

/** Turrets and doors, which always show since they take part in the fight. @param {RenderFrame} frame */
export function drawFixtures({ painter, camera, room, scenario, layers }) {
  for (const turret of Object.values(scenario.turrets)) {
    const [x, y] = camera.screen(turret.position);
    const [colour, radius] = [known(turret.color), Math.max(3, 0.4 * camera.scale)];
    if (layers.has("zones")) painter.use(colour, 0.12, 1).ring(x, y, turret.range * camera.scale);
    painter.use(colour, 0.7).context.strokeRect(x - radius, y - radius, 2 * radius, 2 * radius);
    painter.disc(x, y, radius / 2);
  }
  for (const [name, door] of Object.entries(scenario.doors)) {
    const ends = [camera.screen(door.start), camera.screen(door.end)];
    if (room.latest("door_changed", name)?.open ?? door.open) {
      painter.use(PALETTE.good, 0.6).dashed(() => painter.line(...ends));
    } else {
      const colour = door.health ? BARRICADE_COLOUR : PALETTE.warning;
      painter.use(colour, 1, Math.max(3, 0.3 * camera.scale)).line(...ends);
    }
    const health = room.latest("door_health_changed", name)?.health;
    if (door.health && health !== undefined && health < door.health && layers.has("health")) {
      const [x, y] = [0, 1].map((axis) => (ends[0][axis] + ends[1][axis]) / 2);
      painter.use(PALETTE.warning).bar(x, y - 10, DOOR_BAR_PX, health / door.health);
    }
  }
}

/** @type {Map<string, string>} */
const colours = new Map();

/** A scenario may call a colour anything. @param {string} name */
export function known(name) {
  if (!colours.has(name)) colours.set(name, CSS.supports("color", name) ? name : "orange");
  return colours.get(name) ?? name;
}
