// The canvas: one picture of the room for each frame of the display.

import { Camera } from "./camera.js";
import { drawEnemies, drawMarks, radiusOf } from "./enemies.js";
import { drawMarkers } from "./markers.js";
import { INK, Pen } from "./pen.js";
import { drawFixtures, drawPaths, drawSpawnPoints, drawZones } from "./places.js";
import { drawPlayers } from "./players.js";
import { drawProjectiles } from "./projectiles.js";

/** @import { Client, Scenario, Scene } from "../../client/index.js" */
/** @import { Visit } from "../visit.js" */
/** @import { Look } from "./kinds.js" */

/**
 * @typedef {object} Frame All that is needed to draw one.
 * @property {Pen} pen
 * @property {Camera} camera
 * @property {number} density Device pixels to a CSS pixel.
 * @property {Scene} scene
 * @property {number} seconds The scene's time.
 * @property {Client["room"]} room
 * @property {Scenario} scenario
 * @property {number | null} seat
 * @property {Map<string, Look>} looks
 * @property {Set<string>} layers
 */

/** @typedef {{ seat: number, id?: undefined } | { id: number, seat?: undefined }} Subject */

export const LAYERS = ["mesh", "zones", "paths", "spawn points", "health", "effects", "names"];
const PICK_PX = 14;
const PLAYING_SPAN_M = 40;
const LEGIBLE_SCALE = 6;

export class MapView {
  camera = new Camera();
  layers = new Set(LAYERS);
  /** Whom the camera follows. @type {Subject | null} */
  subject = null;
  /** Over the last second. The time is that of the script, without the browser's painting. */
  meter = { framesPerS: 0, frameMs: 0 };
  /** @type {Visit | null} */
  #visit = null;
  /** @type {Frame | null} */
  #frame = null;
  #isPlaced = false;
  #lastMs = 0;
  #tally = { sinceMs: 0, frames: 0, spentMs: 0 };

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = new Pen(
      /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false })),
    );
    new ResizeObserver(([{ contentRect }]) => {
      this.camera.width = Math.max(1, contentRect.width);
      this.camera.height = Math.max(1, contentRect.height);
    }).observe(canvas);
    this.show(null);
    requestAnimationFrame(this.#animate);
  }

  /** @param {Visit | null} visit */
  show(visit) {
    this.#visit = visit;
    this.canvas.style.opacity = visit ? "1" : "0";
    this.#frame = this.subject = null;
    this.#isPlaced = false;
  }

  /** Show the whole map. */
  fit() {
    this.subject = null;
    if (this.#visit?.ground) this.camera.fit(this.#visit.ground.bounds);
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
    const tally = this.#tally;
    tally.frames += 1;
    tally.spentMs += performance.now() - beganMs;
    if (nowMs - tally.sinceMs >= 1000) {
      const framesPerS = (1000 * tally.frames) / (nowMs - tally.sinceMs);
      this.meter = { framesPerS, frameMs: tally.spentMs / tally.frames };
      this.#tally = { sinceMs: nowMs, frames: 0, spentMs: 0 };
    }
  };

  /** @param {number} elapsedS */
  #draw(elapsedS) {
    const { canvas, camera, pen, layers } = this;
    if (!this.#visit?.ground) return;
    const density = devicePixelRatio;
    const [width, height] = [camera.width, camera.height].map((px) => Math.round(px * density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    const { client, ground, looks, effects } = this.#visit;
    const { room, scenario, seat } = client;
    const scene = client.scene();
    const seconds = scene.tick / scenario.tick_rate;
    const frame = { pen, camera, density, scene, seconds, room, scenario, seat, looks, layers };
    this.#frame = frame;
    this.#aim(frame, elapsedS);
    pen.context.globalAlpha = 1;
    ground.draw(pen.context, camera, density, layers.has("mesh"));
    pen.context.scale(density, density);
    pen.context.lineCap = pen.context.lineJoin = "round";
    if (layers.has("zones")) drawZones(frame);
    if (layers.has("paths")) drawPaths(frame, ground.links);
    if (layers.has("spawn points")) drawSpawnPoints(frame);
    drawFixtures(frame);
    drawMarkers(frame);
    drawMarks(frame);
    drawEnemies(frame);
    if (layers.has("effects")) effects.draw(frame);
    drawProjectiles(frame);
    drawPlayers(frame);
    this.#drawSubject(frame);
  }

  /**
   * A visit begins on the player. A spectator's begins on the whole map, unless that is too large.
   * @param {Frame} frame @param {number} elapsedS
   */
  #aim({ seat, camera, room }, elapsedS) {
    if (!this.#isPlaced) {
      this.#isPlaced = true;
      this.fit();
      const followed = seat ?? (camera.scale < LEGIBLE_SCALE ? room.leader : null);
      if (followed !== null) {
        this.subject = { seat: followed };
        camera.scale = Math.max(camera.scale, camera.height / PLAYING_SPAN_M);
      }
    }
    const body = this.find(this.subject);
    if (body) camera.chase(body, elapsedS);
    else if (this.subject?.id) this.subject = null;
  }

  /** @param {Frame} frame */
  #drawSubject(frame) {
    const body = this.find(this.subject);
    const look = body && "kind" in body && frame.looks.get(body.kind);
    if (!body || !look) return;
    const { pen, camera } = frame;
    pen.use(INK.text, 0.9);
    pen.ring(camera.screenX(body.x), camera.screenY(body.z), 1.3 * radiusOf(frame, look) + 6);
  }
}
