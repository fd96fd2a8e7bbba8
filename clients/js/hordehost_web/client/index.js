export { Client } from "./client.js";
export { ClientError, Refused, Rejected, Suspended } from "./errors.js";
export { Feed } from "./feed.js";
export { Lobby } from "./lobby.js";
export { Mesh } from "./mesh.js";
export { RoomObject } from "./objects.js";
export { Enemy, Player, Room } from "./room.js";

/** @typedef {import("./local-player.js").Controls} Controls */
/** @typedef {import("./client.js").Options} Options */
/** @typedef {import("./codecs.js").Events} Events */
/** @typedef {import("./codecs.js").Format} Format */
/** @typedef {import("./codecs.js").Frame} Frame */
/** @typedef {import("./codecs.js").RoomEvent} RoomEvent */
/** @typedef {import("./codecs.js").Scenario} Scenario */
/** @typedef {import("./feed.js").News} News */
/** @typedef {import("./connector.js").Status} Status */
/** @typedef {import("./protocol.js").Facts} Facts */
/** @typedef {import("./protocol.js").Position} Position */
/** @typedef {import("./interpolation.js").Scene} Scene */
/** @typedef {import("./interpolation.js").SceneEnemy} SceneEnemy */
/** @typedef {import("./interpolation.js").ScenePlayer} ScenePlayer */
/** @typedef {import("./sync.js").Report} Report */
/** @typedef {import("./sync.js").View} View */
/** @typedef {import("./interpolation.js").SceneProjectile} SceneProjectile */
/** @typedef {import("./levels.js").OnLevel} OnLevel */
/** @typedef {import("./lobby.js").Listing} Listing */
