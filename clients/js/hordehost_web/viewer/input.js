// The keyboard and the mouse: they move the camera, and the player if there is one.

/** @import { MapView } from "./map/map.js" */
/** @import { GameControls } from "./session/game-controls.js" */

/** By where the keys are, so that they work in any layout. @type {Record<string, number[]>} */
const MOVES = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, -1],
  ArrowRight: [1, 0],
};
const DRAG_FROM_PX = 4;
const WHEEL_PX_PER_DOUBLING = 400;
const WHEEL_LINE_PX = 30;

export class UserInput {
  /** The player's seat, or null while watching. @type {number | null} */
  seat = null;
  /** A game's interface has the first call on the player's keys. @type {GameControls | null} */
  controls = null;
  #map;
  /** Key codes, and `Mouse` for the left button. @type {Set<string>} */
  #held = new Set();
  /** Those pressed since the last input, so that a tap between two ticks counts. */
  #tapped = new Set();
  /** Those whose last press went to the interface, and so do nothing else as they repeat. */
  #taken = new Set();
  /** How far the current drag has gone, or null if there is none. @type {number | null} */
  #draggedPx = null;

  /** @param {MapView} map */
  constructor(map) {
    this.#map = map;
    const { canvas } = map;
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code }) => {
      this.#held.delete(code);
      this.controls?.release(code);
    });
    addEventListener("blur", () => {
      this.#held.clear();
      this.controls?.cancel();
    });
    canvas.addEventListener("pointerdown", (event) => this.#pointerDown(event));
    canvas.addEventListener("pointermove", (event) => this.#pointerMove(event));
    canvas.addEventListener("lostpointercapture", () => this.#pointerUp());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** One tick's input. @param {number[]} carried The weapons that the keys 1 to 9 stand for. */
  read(carried) {
    const down = new Set([...this.#held, ...this.#tapped]);
    this.#tapped.clear();
    /** @param {number} axis */
    const sum = (axis) => [...down].reduce((total, key) => total + (MOVES[key]?.[axis] ?? 0), 0);
    const aim = this.#map.camera.ground(this.#map.pointer.x, this.#map.pointer.y);
    const from = this.#map.find(this.seat === null ? null : { seat: this.seat }) ?? aim;
    return {
      move_x: Math.sign(sum(0)),
      move_z: Math.sign(sum(1)),
      yaw: ((Math.atan2(aim.x - from.x, aim.z - from.z) * 180) / Math.PI + 360) % 360,
      fire: down.has("Mouse") || down.has("Space"),
      equip: carried.find((_, place) => down.has(`Digit${place + 1}`)) ?? 0,
      reload: down.has("KeyR"),
      revive: down.has("KeyE"),
    };
  }

  /** @param {string} code */
  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const { target, code, key } = event;
    const isTyping = target instanceof Element && target.matches("input, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (code === "Space" && target !== document.body) return; // It presses a button.
    if (code in MOVES || code === "Space") event.preventDefault();
    if (event.repeat ? this.#taken.has(code) : this.#offer(code)) return;
    const map = this.#map;
    if (key === "+" || key === "=") map.camera.zoom(1.25);
    else if (key === "-") map.camera.zoom(0.8);
    else if (key === "0") map.fit();
    else if (code === "KeyF" && this.seat !== null) map.subject = { seat: this.seat };
    else if (this.seat !== null) this.#press(code);
    else if (code in MOVES) this.#pan(-40 * MOVES[code][0], 40 * MOVES[code][1]);
  }

  /** Returns whether the game's interface took the key. @param {string} code */
  #offer(code) {
    const isTaken = this.seat !== null && Boolean(this.controls?.press(code));
    this.#taken[isTaken ? "add" : "delete"](code);
    return isTaken;
  }

  /** @param {PointerEvent} event */
  #pointerDown(event) {
    this.#map.canvas.setPointerCapture(event.pointerId);
    this.#map.pointer = { x: event.offsetX, y: event.offsetY };
    if (this.seat === null || event.button !== 0) this.#draggedPx = 0;
    else if (!this.#offer("Mouse")) this.#press("Mouse");
  }

  /** @param {PointerEvent} event */
  #pointerMove({ offsetX: x, offsetY: y }) {
    const [right, down] = [x - this.#map.pointer.x, y - this.#map.pointer.y];
    this.#map.pointer = { x, y };
    if (this.#draggedPx === null) return;
    this.#draggedPx += Math.hypot(right, down);
    if (this.#draggedPx > DRAG_FROM_PX) this.#pan(right, down);
  }

  #pointerUp() {
    if (this.#draggedPx !== null && this.#draggedPx <= DRAG_FROM_PX) {
      const own = this.seat === null ? null : { seat: this.seat };
      this.#map.subject = this.#map.pick(this.#map.pointer.x, this.#map.pointer.y) ?? own;
    }
    this.#draggedPx = null;
    this.#held.delete("Mouse");
  }

  /** @param {number} rightPx @param {number} downPx */
  #pan(rightPx, downPx) {
    this.#map.subject = null;
    this.#map.camera.drag(rightPx, downPx);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const { camera, subject } = this.#map;
    const turnedPx = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1);
    const factor = 2 ** (-turnedPx / WHEEL_PX_PER_DOUBLING);
    if (subject) camera.zoom(factor);
    else camera.zoom(factor, event.offsetX, event.offsetY);
  }
}
