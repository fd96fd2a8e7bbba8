/** @import { Room, Scenario, Scene } from "../../client/index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Look } from "./kinds.js" */
/** @import { Painter } from "./painter.js" */

/**
 * @typedef {object} RenderFrame All that is needed to draw one frame of the map.
 * @property {Painter} painter
 * @property {Camera} camera
 * @property {number} density Device pixels to a CSS pixel.
 * @property {Scene} scene
 * @property {number} seconds The scene's time.
 * @property {Room} room
 * @property {Scenario} scenario
 * @property {number | null} seat
 * @property {Map<string, Look>} looks
 * @property {Set<string>} layers
 */

export {};
