// The canvas: one picture of the room for each frame of the display.

import { Camera } from "./camera.js";
import { drawEnemies, drawTelegraphs, drawWarnings, radiusOf } from "./enemies.js";
import { drawGrabs } from "./grabs.js";
import { drawGuides, drawPrompts } from "./guides.js";
import { drawMarkers } from "./markers.js";
import { drawObjects } from "./objects.js";
import { PALETTE, Painter } from "./painter.js";
import { drawFixtures, drawPaths, drawSpawnPoints, drawZones } from "./places.js";
import { drawPlayers } from "./players.js";
import { drawProjectiles } from "./projectiles.js";
import { drawSenses } from "./senses.js";

/** @import { Client, Scene } from "../../client/index.js" */
/** @import { Effects } from "./effects.js" */
/** @import { RenderFrame } from "./frame.js" */
/** @import { Ground } from "./ground.js" */
/** @import { Guides } from "./guides.js" */
/** @import { Look } from "./kinds.js" */

/**
 * @typedef {object} MapSource The room that the map shows.
 * @property {Client} client
 * @property {Ground | null} ground Null until the room can be drawn.
 * @property {Map<string, Look>} looks
 * @property {Effects} effects
 * @property {Guides & { isDescribed: boolean,
 *   update: (scene: Scene, pointer: () => { x: number, z: number }) => void }} controls
 */

/** @typedef {{ seat: number, id?: undefined } | { id: number, seat?: undefined }} Subject */

export const LAYERS = ["mesh", "zones", "paths", "spawn points", "health", "effects", "names"];
/** These help whoever makes a game, and would only distract its players. */
const MAKERS_LAYERS = ["mesh", "zones", "paths", "spawn points"];
const PICK_PX = 14;
const PLAYING_SPAN_M = 36;
const LEGIBLE_SCALE = 6;

export class MapView {
  camera = new Camera();
  layers = new Set(LAYERS);
  /** Whom the camera follows. @type {Subject | null} */
  subject = null;
  /** Where the mouse is, in CSS pixels. */
  pointer = { x: 0, y: 0 };
  /** Over the last second. The time is that of the script, without the browser's painting. */
  meter = { framesPerS: 0, frameMs: 0 };
  /** @type {MapSource | null} */
  #source = null;
  /** @type {RenderFrame | null} */
  #frame = null;
  /** The ground that the camera was placed on. @type {Ground | null} */
  #placedOn = null;
  #isGame = false;
  #lastMs = 0;
  #totals = { sinceMs: 0, frames: 0, spentMs: 0 };

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.painter = new Painter(
      /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false })),
    );
    new ResizeObserver(([{ contentRect }]) => {
      this.camera.width = Math.max(1, contentRect.width);
      this.camera.height = Math.max(1, contentRect.height);
    }).observe(canvas);
    this.show(null);
    requestAnimationFrame(this.#animate);
  }

  /** @param {MapSource | null} source */
  show(source) {
    this.#source = source;
    this.canvas.style.opacity = source ? "1" : "0";
    this.#frame = this.subject = this.#placedOn = null;
  }

  /** Show the whole map. */
  fit() {
    this.subject = null;
    if (this.#source?.ground) this.camera.fit(this.#source.ground.bounds);
  }

  /** Where someone is drawn. @param {Subject | null} subject */
  find(subject) {
    if (!subject || !this.#frame) return undefined;
    const { players, enemies } = this.#frame.scene;
    return subject.id === undefined
      ? players.find(({ seat }) => seat === subject.seat)
      : enemies.find(({ id }) => id === subject.id);
  }

  /** Whoever is nearest to a pixel, if near. @param {number} x @param {number} y */
  pick(x, y) {
    const at = this.camera.ground(x, y);
    const { players = [], enemies = [] } = this.#frame?.scene ?? {};
    /** @type {Subject | null} */
    let nearest = null;
    let leastM = Math.max(1, PICK_PX / this.camera.scale);
    for (const body of [...players, ...enemies]) {
      const gapM = Math.hypot(body.x - at.x, body.z - at.z);
      if (gapM >= leastM) continue;
      leastM = gapM;
      nearest = "seat" in body ? { seat: body.seat } : { id: body.id };
    }
    return nearest;
  }

  /** @param {number} nowMs */
  #animate = (nowMs) => {
    requestAnimationFrame(this.#animate);
    const beganMs = performance.now();
    this.#draw((nowMs - this.#lastMs) / 1000);
    this.#lastMs = nowMs;
    const totals = this.#totals;
    totals.frames += 1;
    totals.spentMs += performance.now() - beganMs;
    if (nowMs - totals.sinceMs >= 1000) {
      const framesPerS = (1000 * totals.frames) / (nowMs - totals.sinceMs);
      this.meter = { framesPerS, frameMs: totals.spentMs / totals.frames };
      this.#totals = { sinceMs: nowMs, frames: 0, spentMs: 0 };
    }
  };

  /** @param {number} elapsedS */
  #draw(elapsedS) {
    const { canvas, camera, painter, layers } = this;
    if (!this.#source?.ground) return;
    const density = devicePixelRatio;
    const [width, height] = [camera.width, camera.height].map((px) => Math.round(px * density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    const { client, ground, looks, effects, controls } = this.#source;
    const { room, scenario, seat } = client;
    const scene = client.scene();
    const seconds = scene.tick / scenario.tick_rate;
    const frame = { painter, camera, density, scene, seconds, room, scenario, seat, looks, layers };
    this.#frame = frame;
    if (this.#placedOn !== ground) this.#place(frame, ground);
    this.#follow(elapsedS);
    controls.update(scene, () => camera.ground(this.pointer.x, this.pointer.y));
    if (this.#isGame !== controls.isDescribed) this.#chooseLayers(controls.isDescribed);
    painter.context.globalAlpha = 1;
    ground.draw(painter.context, camera, density, layers.has("mesh"));
    painter.context.scale(density, density);
    painter.context.lineCap = painter.context.lineJoin = "round";
    if (layers.has("zones")) drawZones(frame);
    if (layers.has("paths")) drawPaths(frame, ground.links);
    if (layers.has("spawn points")) drawSpawnPoints(frame);
    drawFixtures(frame);
    drawObjects(frame);
    drawMarkers(frame);
    drawPrompts(frame, controls);
    drawSenses(frame);
    drawWarnings(frame);
    drawEnemies(frame);
    drawTelegraphs(frame);
    drawGrabs(frame);
    if (layers.has("effects")) effects.draw(frame);
    drawProjectiles(frame);
    drawPlayers(frame);
    drawGuides(frame, controls);
    this.#drawSubject(frame);
  }

  /** @param {boolean} isGame */
  #chooseLayers(isGame) {
    this.#isGame = isGame;
    for (const layer of MAKERS_LAYERS) this.layers[isGame ? "delete" : "add"](layer);
  }

  /**
   * In each level the camera starts on the player. A spectator's shows the whole map, if legible.
   * @param {RenderFrame} frame @param {Ground} ground
   */
  #place({ seat, camera, room }, ground) {
    const watched = this.subject?.seat;
    this.#placedOn = ground;
    this.fit();
    const followed = seat ?? watched ?? (camera.scale < LEGIBLE_SCALE ? room.leader : null);
    if (followed === null) return;
    this.subject = { seat: followed };
    camera.scale = Math.max(camera.scale, camera.height / PLAYING_SPAN_M);
    this.#follow(Infinity);
  }

  /** @param {number} elapsedS */
  #follow(elapsedS) {
    const body = this.find(this.subject);
    if (body) this.camera.chase(body, elapsedS);
    else if (this.subject?.id) this.subject = null;
  }

  /** @param {RenderFrame} frame */
  #drawSubject(frame) {
    const body = this.find(this.subject);
    const look = body && "kind" in body && frame.looks.get(body.kind);
    if (!body || !look) return;
    const { painter, camera } = frame;
    painter.use(PALETTE.text, 0.9);
    painter.ring(camera.screenX(body.x), camera.screenY(body.z), 1.3 * radiusOf(frame, look) + 6);
  }
}
