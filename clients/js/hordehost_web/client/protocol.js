// `make docs` writes this file from the protocol's definitions.

/** @typedef {[x: number, y: number, z: number]} Position In metres, with y up. */
/** @typedef {[name: string, type: string, fallback?: unknown]} Field */
/** @typedef {[code: number, name: string, fields: Field[]]} ShapeRow */

/** @typedef {(typeof MODIFIERS)[number]} Modifier */
export const MODIFIERS = /** @type {const} */ (["fast", "shielded", "explosive", "regenerating"]);

/** @typedef {(typeof PLAYER_STATES)[number]} PlayerState */
export const PLAYER_STATES = /** @type {const} */ (["alive", "dead", "away", "downed"]);

/** @typedef {(typeof ENEMY_STATES)[number]} EnemyState */
export const ENEMY_STATES = /** @type {const} */ (["entering", "idle", "chasing", "attacking", "dead", "winding_up", "charging", "recovering", "sleeping", "patrolling", "searching", "grabbing"]);

/** @type {ShapeRow[]} */
export const FROM_CLIENT = [
  [0, "input", [["seq", "integer"], ["tick", "integer", 0], ["move_x", "axis", 0.0], ["move_z", "axis", 0.0], ["yaw", "angle", 0.0], ["fire", "flag", false], ["pitch", "angle", 0.0], ["fraction", "fraction", 0.0], ["equip", "integer", 0], ["reload", "flag", false], ["revive", "flag", false]]],
  [1, "request", [["seq", "integer"], ["action", "text"], ["args", "map", {}]]],
  [2, "leave", []],
  [3, "camera", [["position", "position"], ["yaw", "angle", 0.0], ["pitch", "angle", 0.0], ["fov", "angle", 60.0], ["aspect", "hundredths", 1.78]]],
  [4, "pose", [["seq", "integer"], ["position", "position"], ["placement", "integer"], ["tick", "integer", 0], ["yaw", "angle", 0.0], ["fire", "flag", false], ["pitch", "angle", 0.0], ["fraction", "fraction", 0.0], ["equip", "integer", 0], ["reload", "flag", false], ["revive", "flag", false]]],
  [5, "claim", [["hits", "list"], ["after", "integer", 0], ["tick", "integer", 0], ["fraction", "fraction", 0.0]]],
  [32, "hello", [["name", "text", ""], ["scenario", "text", null], ["nonce", "text", null], ["token", "text", null], ["epoch", "integer", 0], ["seq", "integer", null], ["replied", "integer", 0], ["redirected", "flag", false], ["ticket", "text", null], ["spectate", "flag", false], ["noticed", "integer", 0], ["code", "text", null], ["bot", "flag", false], ["options", "map", null], ["save", "text", null]]],
  [33, "standby", []],
  [34, "digest_reply", [["tick", "integer"], ["checksum", "integer", null], ["view", "record", null]]],
  [35, "ping", [["sent", "number"]]],
  [36, "create_room", [["scenario", "text", null], ["public", "flag", false], ["seats", "integer", null], ["ticket", "text", null], ["redirects", "integer", 0], ["options", "map", null]]],
  [37, "find_room", [["code", "text"], ["ticket", "text", null], ["redirects", "integer", 0]]],
  [38, "quick_join", [["scenario", "text", null], ["nonce", "text", null], ["ticket", "text", null], ["redirects", "integer", 0], ["options", "map", null]]],
  [39, "list_rooms", [["scenario", "text", null], ["ticket", "text", null], ["redirects", "integer", 0]]],
  [40, "resume_save", [["save", "text"], ["ticket", "text", null], ["redirects", "integer", 0]]],
];

/**
 * One tick of a player's controls. `seq` counts from 1; `tick` is the one on screen.
 *
 * A positive `pitch` aims up. At exactly 0, the host aims up or down for the player.
 * @typedef {object} InputCommand
 * @property {"input"} type
 * @property {number} seq
 * @property {number} [tick]
 * @property {number} [move_x]
 * @property {number} [move_z]
 * @property {number} [yaw]
 * @property {boolean} [fire]
 * @property {number} [pitch]
 * @property {number} [fraction] How far the screen is from `tick` to the next.
 * @property {number} [equip] Switch to this one of the scenario's `weapons`, counted from 1. 0 keeps the one in hand.
 * @property {boolean} [reload]
 * @property {boolean} [revive] Hold it beside a teammate who is down.
 */

/**
 * Ask the match to do something. `seq` counts from 1, and each gets one `reply`.
 * @typedef {object} RequestCommand
 * @property {"request"} type
 * @property {number} seq
 * @property {string} action
 * @property {Record<string, any>} [args]
 */

/**
 * Give up the seat.
 * @typedef {object} LeaveCommand
 * @property {"leave"} type
 */

/**
 * What the player sees, so that `offscreen` spawns keep out of it. Send it when it moves.
 *
 * A positive `pitch` looks up. `fov` is vertical, and `aspect` is width over height.
 * @typedef {object} CameraCommand
 * @property {"camera"} type
 * @property {Position} position
 * @property {number} [yaw]
 * @property {number} [pitch]
 * @property {number} [fov]
 * @property {number} [aspect]
 */

/**
 * Where the game's own controller has put the player's feet, if `players.movement` is `poses`.
 *
 * It takes the place of an `input`, with the same run of `seq` and the same controls.
 * @typedef {object} PoseCommand
 * @property {"pose"} type
 * @property {number} seq
 * @property {Position} position
 * @property {number} placement From the seat's latest `movement_changed`. With an older one, `position` is ignored.
 * @property {number} [tick]
 * @property {number} [yaw]
 * @property {boolean} [fire]
 * @property {number} [pitch]
 * @property {number} [fraction]
 * @property {number} [equip]
 * @property {boolean} [reload]
 * @property {boolean} [revive]
 */

/**
 * One shot that the game judged itself, with a weapon that allows `claims`.
 * @typedef {object} ClaimCommand
 * @property {"claim"} type
 * @property {Array<number>} hits An enemy's id for each pellet that hit it. It is empty for a miss.
 * @property {number} [after] The `seq` of the last input or pose sent before it.
 * @property {number} [tick]
 * @property {number} [fraction] With `tick`, what was on screen.
 */

/**
 * The first message: join the room, or with a `token`, return to a seat.
 * @typedef {object} HelloCommand
 * @property {"hello"} type
 * @property {string} [name]
 * @property {string | null} [scenario] What the room should play if this opens it. Null takes the host's default.
 * @property {string | null} [nonce] 16 to 128 random characters, kept for all attempts, so that a retried join takes one seat.
 * @property {string | null} [token] From the last `welcome`.
 * @property {number} [epoch] From the last `welcome`.
 * @property {number | null} [seq] The last event that the client has. With null, it gets none that it missed.
 * @property {number} [replied] The client has the replies to all its requests up to this one.
 * @property {boolean} [redirected] A `redirect` named this host.
 * @property {string | null} [ticket] The signed join token, if the host asks for one. A hello with a `token` needs none.
 * @property {boolean} [spectate] Watch without a seat. It never opens a room.
 * @property {number} [noticed] The `seq` of the last `notice` that the client has.
 * @property {string | null} [code] From `room_found`. A private room of the lobby's takes nobody new without it.
 * @property {boolean} [bot] The client is a bot, so the rules may direct it and act for it. On a host that asks for tickets, it counts only with a ticket whose role is `bot`.
 * @property {Record<string, any> | null} [options] Values for the scenario's `options`, if this opens the room. A room that is open already must have them. The refusals are `bad_options` and `wrong_options`.
 * @property {string | null} [save] After `resume_save`, the same `save`, to take the player's old seat. Leave it out of a hello that has a `token`.
 */

/**
 * To the host that `prepare` named: keep this socket open. To the old host: it is open.
 * @typedef {object} StandbyCommand
 * @property {"standby"} type
 */

/**
 * The answer to a digest: the replica's checksum, and the view if anything differs.
 * @typedef {object} DigestReplyCommand
 * @property {"digest_reply"} type
 * @property {number} tick
 * @property {number | null} [checksum]
 * @property {{ enemies: Array<{ id: number, kind: string, spawned_at: Array<number>, position: Array<number> }>, waves: Record<string, number>, delay?: number, first_id?: number, last_id?: number } | null} [view]
 */

/**
 * Asks for a `pong`.
 * @typedef {object} PingCommand
 * @property {"ping"} type
 * @property {number} sent The client's clock, in any unit.
 */

/**
 * To `/lobby`: open a room with a new code. The answer is `room_found`.
 * @typedef {object} CreateRoomCommand
 * @property {"create_room"} type
 * @property {string | null} [scenario] Null takes the host's default.
 * @property {boolean} [public] List it, and let quick-joins fill it.
 * @property {number | null} [seats] Fewer than the scenario's.
 * @property {string | null} [ticket]
 * @property {number} [redirects] How many times this message has been answered with `redirect`.
 * @property {Record<string, any> | null} [options] Values for the scenario's `options`. The rest take their defaults. The refusal is `bad_options`.
 */

/**
 * To `/lobby`: look up a code, as a player typed it. The answer is `room_found`.
 * @typedef {object} FindRoomCommand
 * @property {"find_room"} type
 * @property {string} code
 * @property {string | null} [ticket]
 * @property {number} [redirects]
 */

/**
 * To `/lobby`: hold a seat in a public room, new if need be. The answer is `room_found`.
 * @typedef {object} QuickJoinCommand
 * @property {"quick_join"} type
 * @property {string | null} [scenario] Null takes the host's default.
 * @property {string | null} [nonce] Required without a ticket. The seat is held for the `hello` that has the same one.
 * @property {string | null} [ticket]
 * @property {number} [redirects]
 * @property {Record<string, any> | null} [options] The room must have these values, and a new one is opened with them. Any value will do for an option that is left out.
 */

/**
 * To `/lobby`: the public rooms of all hosts. The answer is `room_list`.
 * @typedef {object} ListRoomsCommand
 * @property {"list_rooms"} type
 * @property {string | null} [scenario] Null lists those of every scenario.
 * @property {string | null} [ticket]
 * @property {number} [redirects]
 */

/**
 * To `/lobby`: open a save's room, or find it if a teammate has. The answer is `room_found`.
 *
 * Then say hello there with the same `save`. The welcome and a snapshot come at once, and then
 * `paused` until the party has gathered. The refusals are `unknown_save`, `save_used`,
 * `save_not_here` (the studio's backend has it), `forbidden` and `incompatible`.
 * @typedef {object} ResumeSaveCommand
 * @property {"resume_save"} type
 * @property {string} save The player's save token, from `refused`. With the ticket of one of the party, the save's id will do.
 * @property {string | null} [ticket]
 * @property {number} [redirects]
 */

/**
 * @typedef {object} ClientMessages
 * @property {InputCommand} input One tick of a player's controls. `seq` counts from 1; `tick` is the one on screen. A positive `pitch` aims up. At exactly 0, the host aims up or down for the player.
 * @property {RequestCommand} request Ask the match to do something. `seq` counts from 1, and each gets one `reply`.
 * @property {LeaveCommand} leave Give up the seat.
 * @property {CameraCommand} camera What the player sees, so that `offscreen` spawns keep out of it. Send it when it moves. A positive `pitch` looks up. `fov` is vertical, and `aspect` is width over height.
 * @property {PoseCommand} pose Where the game's own controller has put the player's feet, if `players.movement` is `poses`. It takes the place of an `input`, with the same run of `seq` and the same controls.
 * @property {ClaimCommand} claim One shot that the game judged itself, with a weapon that allows `claims`.
 * @property {HelloCommand} hello The first message: join the room, or with a `token`, return to a seat.
 * @property {StandbyCommand} standby To the host that `prepare` named: keep this socket open. To the old host: it is open.
 * @property {DigestReplyCommand} digest_reply The answer to a digest: the replica's checksum, and the view if anything differs.
 * @property {PingCommand} ping Asks for a `pong`.
 * @property {CreateRoomCommand} create_room To `/lobby`: open a room with a new code. The answer is `room_found`.
 * @property {FindRoomCommand} find_room To `/lobby`: look up a code, as a player typed it. The answer is `room_found`.
 * @property {QuickJoinCommand} quick_join To `/lobby`: hold a seat in a public room, new if need be. The answer is `room_found`.
 * @property {ListRoomsCommand} list_rooms To `/lobby`: the public rooms of all hosts. The answer is `room_list`.
 * @property {ResumeSaveCommand} resume_save To `/lobby`: open a save's room, or find it if a teammate has. The answer is `room_found`. Then say hello there with the same `save`. The welcome and a snapshot come at once, and then `paused` until the party has gathered. The refusals are `unknown_save`, `save_used`, `save_not_here` (the studio's backend has it), `forbidden` and `incompatible`.
 */

/** @type {ShapeRow[]} */
export const FROM_HOST = [
  [0, "frame", [["tick", "integer"], ["seq", "integer"], ["events", "list"], ["acks", "list", []], ["cells", "bytes", null], ["motion", "bytes", null]]],
  [1, "welcome", [["room", "text"], ["epoch", "integer"], ["host", "text"], ["seat", "integer"], ["token", "text"], ["ack", "integer"], ["requests", "integer"], ["rewound", "flag"], ["lost", "integer"], ["scenario", "map"], ["noticed", "integer", 0], ["code", "text", null], ["kept_tick", "integer", null]]],
  [2, "snapshot", [["tick", "integer"], ["seq", "integer"], ["last_id", "integer"], ["acks", "list"], ["facts", "list"], ["spawns", "list"], ["table", "bytes"]]],
  [3, "digest", [["tick", "integer"], ["checksum", "integer"]]],
  [4, "verdict", [["tick", "integer"], ["report", "map", null]]],
  [5, "reply", [["seq", "integer"], ["ok", "flag"], ["reason", "text", null], ["result", "any", null]]],
  [6, "hosts", [["urls", "list"]]],
  [7, "prepare", [["url", "text"]]],
  [8, "redirect", [["url", "text"]]],
  [9, "paused", [["reason", "text"], ["waiting", "list", []], ["seconds", "number", null]]],
  [10, "refused", [["code", "text"], ["reason", "text"], ["retry", "flag", false], ["save", "text", null]]],
  [11, "pong", [["sent", "number"], ["tick", "integer"]]],
  [12, "notice", [["seq", "integer"], ["tick", "integer"], ["name", "text"], ["data", "any", null]]],
  [13, "room_found", [["room", "text"], ["code", "text"], ["url", "text"]]],
  [14, "room_list", [["rooms", "list"], ["total", "integer"]]],
  [19, "lane_offer", [["id", "bytes"], ["client_key", "bytes"], ["host_key", "bytes"], ["port", "integer", null]]],
  [20, "motion", [["tick", "integer"], ["ack", "integer"], ["x", "integer"], ["y", "integer"], ["z", "integer"], ["corrections", "bytes"]]],
];

/**
 * One tick. `seq` is the number of the room's latest event. Without state, `cells` is null.
 *
 * In a view, `motion` is null, and a tick without events or cells has no frame.
 * @typedef {object} FrameMessage
 * @property {"frame"} type
 * @property {number} tick
 * @property {number} seq
 * @property {Array<Array<any>>} events
 * @property {Array<number>} acks For each seat, the `seq` of the last input taken. On the wire, a msgpack frame with state has the change in each instead.
 * @property {Uint8Array | null} cells
 * @property {Uint8Array | null} motion
 */

/**
 * The seat is yours. Missed events and a snapshot follow.
 * @typedef {object} WelcomeMessage
 * @property {"welcome"} type
 * @property {string} room
 * @property {number} epoch It rises each time that the room gets a new host.
 * @property {string} host
 * @property {number | null} seat Null for a spectator.
 * @property {string} token A secret that resumes this seat on any host. Keep the newest; earlier ones work too.
 * @property {number} ack The last input taken.
 * @property {number} requests The last request carried out.
 * @property {boolean} rewound The room went back to a checkpoint. Forget `seq`, and start over from the snapshot.
 * @property {number} lost How many of the missed events are no longer held. They are the oldest.
 * @property {Record<string, any>} scenario
 * @property {number} noticed The next `notice` follows this one. If it is above the hello's, those between are lost.
 * @property {string | null} code What friends type to join, if the lobby opened this room.
 * @property {number | null} kept_tick If the room has a new host: the last tick of the hello's epoch that still stands. A client that has had a later one takes this welcome as `rewound`.
 */

/**
 * The whole room after `tick`. `facts` are events that rebuild it, not part of the stream.
 * @typedef {object} SnapshotMessage
 * @property {"snapshot"} type
 * @property {number} tick
 * @property {number} seq
 * @property {number} last_id The highest enemy id so far.
 * @property {Array<number>} acks Only in msgpack: each seat's ack, to which the frames that follow add theirs.
 * @property {Array<Array<any>>} facts
 * @property {Array<Array<any>>} spawns For each enemy in play, the fields of its `spawned` event, without the code.
 * @property {Uint8Array} table
 */

/**
 * A checksum of the frame just sent. Answer with `digest_reply`.
 * @typedef {object} DigestMessage
 * @property {"digest"} type
 * @property {number} tick
 * @property {number} checksum
 */

/**
 * The host's judgement of a digest's reply. `report` is null if it has not changed.
 * @typedef {object} VerdictMessage
 * @property {"verdict"} type
 * @property {number} tick
 * @property {Record<string, any> | null} report
 */

/**
 * The answer to request `seq`: a `result`, or the `reason` for a refusal.
 * @typedef {object} ReplyMessage
 * @property {"reply"} type
 * @property {number} seq
 * @property {boolean} ok
 * @property {string | null} reason
 * @property {any} result
 */

/**
 * Where to look for the room if this host goes silent, likeliest first.
 * @typedef {object} HostsMessage
 * @property {"hosts"} type
 * @property {Array<string>} urls
 */

/**
 * The room may soon move to `url`. Connect there now and send `standby` to both hosts.
 * @typedef {object} PrepareMessage
 * @property {"prepare"} type
 * @property {string} url
 */

/**
 * Say hello at `url`, or at any other host if it is null. This socket closes.
 * @typedef {object} RedirectMessage
 * @property {"redirect"} type
 * @property {string | null} url
 */

/**
 * The host cannot commit, or awaits the players. It repeats until frames resume.
 * @typedef {object} PausedMessage
 * @property {"paused"} type
 * @property {string} reason
 * @property {Array<number>} waiting While the party of a resumed save gathers: the seats that are not back yet. The host is well then, so do not count this message as a reason to try another.
 * @property {number | null} seconds With `waiting`: how soon play goes on without them.
 */

/**
 * Why this socket closes. With `retry`, a later attempt or another host may succeed.
 * @typedef {object} RefusedMessage
 * @property {"refused"} type
 * @property {string} code
 * @property {string} reason
 * @property {boolean} retry
 * @property {string | null} save With the code `suspended`: this player's save token, to keep for `resume_save`. It ends a connection, and also answers a later hello with that seat's `token`. A spectator gets null.
 */

/**
 * Follows the frame of the first tick played after the `ping` arrived.
 *
 * Like an input, a ping waits up to a tick for that, so the least round trip is the network's.
 * @typedef {object} PongMessage
 * @property {"pong"} type
 * @property {number} sent
 * @property {number} tick
 */

/**
 * A private event from the game's rules. `seq` counts this seat's notices from 1.
 * @typedef {object} NoticeMessage
 * @property {"notice"} type
 * @property {number} seq
 * @property {number} tick
 * @property {string} name
 * @property {any} data
 */

/**
 * Say hello at `url`, in `room`. This socket closes.
 * @typedef {object} RoomFoundMessage
 * @property {"room_found"} type
 * @property {string} room
 * @property {string | null} code Null for a room that was opened by name and then made public.
 * @property {string} url
 */

/**
 * Up to 100 public rooms, the best to join first. This socket closes.
 * @typedef {object} RoomListMessage
 * @property {"room_list"} type
 * @property {Array<Record<string, any>>} rooms Each has `room`, `code`, `url`, `scenario`, `players`, `seats`, `spectators`, `phase`, `joinable` and `options`.
 * @property {number} total How many there are in all.
 */

/**
 * The keys of this connection's datagram lane.
 *
 * It comes right after the `welcome`, and only to a msgpack client whose URL has the query
 * `lane=1`.
 * @typedef {object} LaneOfferMessage
 * @property {"lane_offer"} type
 * @property {Uint8Array} id 4 bytes, which start each of the client's datagrams.
 * @property {Uint8Array} client_key 32 bytes, which seal the client's datagrams.
 * @property {Uint8Array} host_key 32 bytes, which seal the host's.
 * @property {number | null} port The UDP port, at the websocket's IP address. Null is the websocket's own port number.
 */

/**
 * In a view, each tick ends with one. It may come late, after those of later ticks.
 * @typedef {object} MotionMessage
 * @property {"motion"} type
 * @property {number} tick
 * @property {number} ack The `seq` of the player's last input that was taken.
 * @property {number} x
 * @property {number} y
 * @property {number} z These three are exactly where the player is, in centimetres.
 * @property {Uint8Array} corrections
 */

/**
 * @typedef {object} HostMessages
 * @property {FrameMessage} frame One tick. `seq` is the number of the room's latest event. Without state, `cells` is null. In a view, `motion` is null, and a tick without events or cells has no frame.
 * @property {WelcomeMessage} welcome The seat is yours. Missed events and a snapshot follow.
 * @property {SnapshotMessage} snapshot The whole room after `tick`. `facts` are events that rebuild it, not part of the stream.
 * @property {DigestMessage} digest A checksum of the frame just sent. Answer with `digest_reply`.
 * @property {VerdictMessage} verdict The host's judgement of a digest's reply. `report` is null if it has not changed.
 * @property {ReplyMessage} reply The answer to request `seq`: a `result`, or the `reason` for a refusal.
 * @property {HostsMessage} hosts Where to look for the room if this host goes silent, likeliest first.
 * @property {PrepareMessage} prepare The room may soon move to `url`. Connect there now and send `standby` to both hosts.
 * @property {RedirectMessage} redirect Say hello at `url`, or at any other host if it is null. This socket closes.
 * @property {PausedMessage} paused The host cannot commit, or awaits the players. It repeats until frames resume.
 * @property {RefusedMessage} refused Why this socket closes. With `retry`, a later attempt or another host may succeed.
 * @property {PongMessage} pong Follows the frame of the first tick played after the `ping` arrived. Like an input, a ping waits up to a tick for that, so the least round trip is the network's.
 * @property {NoticeMessage} notice A private event from the game's rules. `seq` counts this seat's notices from 1.
 * @property {RoomFoundMessage} room_found Say hello at `url`, in `room`. This socket closes.
 * @property {RoomListMessage} room_list Up to 100 public rooms, the best to join first. This socket closes.
 * @property {LaneOfferMessage} lane_offer The keys of this connection's datagram lane. It comes right after the `welcome`, and only to a msgpack client whose URL has the query `lane=1`.
 * @property {MotionMessage} motion In a view, each tick ends with one. It may come late, after those of later ticks.
 */

/** @type {ShapeRow[]} */
export const EVENTS = [
  [0, "spawned", [["id", "integer"], ["kind", "name"], ["position", "position"], ["spawner", "name"], ["wave", "integer"], ["pattern", "name"], ["effect", "name"], ["look", "name"], ["reused", "flag"], ["entrance", "name"], ["start", "position"], ["duration", "hundredths"], ["speed", "hundredths"], ["health", "integer"], ["telegraph", "name"], ["route", "integer"], ["group", "integer"], ["cost", "hundredths"], ["origin", "name"], ["modifiers", "modifiers"]]],
  [1, "arrived", [["id", "integer"]]],
  [2, "despawned", [["id", "integer"], ["kind", "name"], ["position", "position"], ["spawner", "name"], ["wave", "integer"], ["pattern", "name"], ["effect", "name"], ["look", "name"], ["reused", "flag"], ["reason", "name"]]],
  [3, "enemy_damaged", [["id", "integer"], ["amount", "hundredths"], ["damage_type", "name"], ["by", "integer"]]],
  [4, "enemy_died", [["id", "integer"], ["by", "integer"], ["reward", "hundredths"]]],
  [5, "fired", [["seat", "integer"], ["hit", "integer"], ["weapon", "name"], ["pitch", "angle"], ["late", "flag"]]],
  [6, "player_damaged", [["seat", "integer"], ["amount", "hundredths"], ["damage_type", "name"], ["by", "integer"]]],
  [7, "player_died", [["seat", "integer"], ["by", "integer"]]],
  [8, "player_respawned", [["seat", "integer"]]],
  [9, "player_joined", [["seat", "integer"], ["name", "text"]]],
  [10, "player_left", [["seat", "integer"], ["reason", "text"]]],
  [11, "player_away", [["seat", "integer"]]],
  [12, "player_back", [["seat", "integer"]]],
  [13, "leader_changed", [["seat", "integer"]]],
  [14, "wave_started", [["spawner", "name"], ["wave", "integer"], ["waves", "integer"], ["name", "text"], ["total", "integer"], ["rest", "flag"], ["scale", "map"]]],
  [15, "wave_cleared", [["spawner", "name"], ["wave", "integer"], ["waves", "integer"], ["name", "text"], ["killed", "integer"], ["escaped", "integer"], ["seconds", "hundredths"]]],
  [16, "all_waves_done", [["spawner", "name"], ["waves", "integer"], ["killed", "integer"], ["escaped", "integer"], ["seconds", "hundredths"]]],
  [17, "spawner_changed", [["spawner", "name"], ["phase", "name"], ["wave", "integer"], ["waves", "integer"], ["alive", "integer"], ["killed", "integer"], ["escaped", "integer"], ["spawned_total", "integer"], ["running", "flag"], ["pattern", "name"], ["effect", "name"], ["curve", "name"], ["name", "text"], ["spawned", "integer"], ["total", "integer"], ["wave_alive", "integer"], ["next_tick", "integer"]]],
  [18, "pool_changed", [["created", "integer"], ["reused", "integer"], ["released", "integer"], ["active", "integer"], ["pooled", "integer"], ["peak_active", "integer"], ["entities", "integer"]]],
  [19, "round_changed", [["round", "integer"], ["phase", "text"], ["ends_tick", "integer"], ["waves_cleared", "integer"], ["outcome", "text"], ["reason", "text"], ["seconds", "hundredths"], ["killed", "integer"], ["escaped", "integer"], ["kills", "list"]]],
  [20, "sync_changed", [["enabled", "flag"], ["interval", "number"], ["grace", "number"], ["tolerance", "number"]]],
  [21, "turret_fired", [["turret", "name"], ["hit", "integer"]]],
  [24, "telegraphed", [["id", "integer"], ["telegraph", "name"], ["line", "flag"], ["start", "position"], ["position", "position"], ["radius", "hundredths"], ["duration", "hundredths"], ["lands_tick", "integer"]]],
  [25, "telegraph_ended", [["id", "integer"], ["landed", "flag"]]],
  [26, "shielded", [["id", "integer"], ["shield", "integer"]]],
  [27, "supported", [["id", "integer"], ["ally", "integer"], ["healed", "hundredths"]]],
  [28, "on_links_changed", [["ids", "list"]]],
  [36, "stage_changed", [["spawner", "name"], ["stage", "integer"], ["phase", "text"], ["kills", "integer"], ["needed", "integer"], ["boss", "integer"], ["blocked", "text"]]],
  [37, "drop_changed", [["spawner", "name"], ["group", "integer"], ["phase", "text"], ["position", "position"], ["radius", "hundredths"], ["lands_tick", "integer"]]],
  [42, "heat_changed", [["spawner", "name"], ["multiplier", "integer"], ["tier", "name"]]],
  [43, "hubs_changed", [["spawner", "name"], ["lit", "list"], ["held", "list"]]],
  [44, "clock_changed", [["spawner", "name"], ["phase", "name"], ["alert", "text"], ["period", "hundredths"]]],
  [45, "party_changed", [["away", "flag"]]],
  [46, "crescendo_started", [["spawners", "list"]]],
  [48, "door_changed", [["door", "text"], ["open", "flag"]]],
  [49, "link_taken", [["id", "integer"], ["link", "integer"], ["link_kind", "name"], ["duration", "hundredths"]]],
  [50, "alerted", [["id", "integer"], ["cause", "text"], ["by", "integer"]]],
  [51, "spotted", [["id", "integer"], ["seat", "integer"]]],
  [52, "gave_up", [["id", "integer"]]],
  [53, "noise_made", [["position", "position"], ["radius", "hundredths"], ["by", "integer"]]],
  [54, "lure_placed", [["id", "integer"], ["position", "position"], ["radius", "hundredths"], ["ends_tick", "integer"]]],
  [55, "lure_ended", [["id", "integer"]]],
  [56, "enemy_status", [["id", "integer"], ["status", "name"], ["stacks", "integer"], ["ends_tick", "integer"], ["by", "integer"]]],
  [57, "player_status", [["seat", "integer"], ["status", "name"], ["stacks", "integer"], ["ends_tick", "integer"], ["by", "integer"]]],
  [58, "next_speed_changed", [["seat", "integer"], ["after_tick", "integer"], ["speed", "number"]]],
  [59, "enemy_attacked", [["id", "integer"], ["seat", "integer"], ["ability", "name"]]],
  [60, "weak_point_hit", [["id", "integer"], ["weak_point", "name"]]],
  [61, "grabbed", [["id", "integer"], ["seat", "integer"], ["grab", "text"], ["ends_tick", "integer"]]],
  [62, "released", [["id", "integer"], ["seat", "integer"], ["reason", "text"], ["by", "integer"]]],
  [63, "transformed", [["id", "integer"], ["kind", "name"], ["speed", "hundredths"], ["health", "integer"]]],
  [64, "movement_changed", [["seat", "integer"], ["reason", "text"], ["placement", "integer"], ["ack", "integer"], ["credit", "integer"], ["poly", "integer"], ["x", "number"], ["y", "number"], ["z", "number"], ["push_x", "number"], ["push_z", "number"], ["speed", "number"]]],
  [65, "weapon_changed", [["seat", "integer"], ["weapon", "name"], ["loaded", "integer"], ["spare", "integer"], ["reloaded_tick", "integer"], ["carried", "list"]]],
  [66, "life_changed", [["seat", "integer"], ["state", "text"], ["max_health", "integer"], ["ends_tick", "integer"], ["respawns", "integer"], ["reviver", "integer"], ["revived_tick", "integer"]]],
  [67, "score_changed", [["seat", "integer"], ["score", "hundredths"], ["kills", "integer"]]],
  [68, "player_downed", [["seat", "integer"], ["by", "integer"]]],
  [69, "player_revived", [["seat", "integer"], ["by", "integer"]]],
  [70, "projectile_launched", [["id", "integer"], ["look", "name"], ["seat", "integer"], ["enemy", "integer"], ["position", "position"], ["velocity", "position"], ["gravity", "hundredths"], ["radius", "hundredths"], ["from_tick", "integer"]]],
  [71, "projectile_ended", [["id", "integer"], ["position", "position"]]],
  [72, "exploded", [["seat", "integer"], ["weapon", "name"], ["position", "position"], ["radius", "hundredths"]]],
  [73, "slowed", [["id", "integer"], ["share", "hundredths"], ["ends_tick", "integer"]]],
  [74, "burning", [["id", "integer"], ["damage_type", "name"], ["ends_tick", "integer"]]],
  [75, "claim_refused", [["seat", "integer"], ["reason", "text"]]],
  [80, "automatic_fired", [["seat", "integer"], ["hit", "integer"], ["weapon", "name"], ["yaw", "angle"], ["pitch", "angle"]]],
  [81, "shot_fired", [["seat", "integer"], ["hit", "integer"], ["weapon", "name"], ["yaw", "angle"], ["pitch", "angle"], ["position", "position"], ["figures", "map"]]],
  [82, "loadout_changed", [["seat", "integer"], ["automatic", "list"], ["figures", "map"]]],
  [83, "object_fired", [["id", "integer"], ["target", "integer"], ["seat", "integer"], ["weapon", "name"], ["yaw", "angle"]]],
  [96, "custom", [["name", "text"], ["data", "map"]]],
  [97, "room_property", [["key", "text"], ["value", "any"]]],
  [98, "player_property", [["seat", "integer"], ["key", "text"], ["value", "any"]]],
  [99, "enemy_property", [["id", "integer"], ["key", "text"], ["value", "any"]]],
  [100, "friendly_fire", [["seat", "integer"], ["by", "integer"]]],
  [112, "lobby_changed", [["public", "flag"], ["seats", "integer"], ["ready", "list"], ["spectators", "integer"]]],
  [113, "object_placed", [["id", "integer"], ["type", "name"], ["position", "position"], ["yaw", "angle"], ["health", "integer"], ["ends_tick", "integer"]]],
  [114, "object_removed", [["id", "integer"], ["reason", "name"]]],
  [115, "object_moved", [["id", "integer"], ["start", "position"], ["position", "position"], ["yaw", "angle"], ["from_tick", "integer"], ["arrives_tick", "integer"]]],
  [116, "object_attracted", [["id", "integer"], ["seat", "integer"], ["start", "position"], ["from_tick", "integer"], ["arrives_tick", "integer"]]],
  [117, "object_touched", [["id", "integer"], ["seat", "integer"], ["enemy", "integer"]]],
  [118, "object_damaged", [["id", "integer"], ["amount", "hundredths"], ["health", "integer"], ["seat", "integer"], ["enemy", "integer"]]],
  [119, "object_repaired", [["id", "integer"], ["amount", "hundredths"], ["health", "integer"], ["seat", "integer"]]],
  [120, "objects_listed", [["type", "name"], ["ids", "list"], ["centimetres", "list"], ["ends_ticks", "list"]]],
  [121, "objects_cleared", [["removed", "integer"]]],
  [122, "door_health_changed", [["door", "text"], ["health", "integer"]]],
  [123, "door_broken", [["door", "text"], ["enemy", "integer"]]],
  [124, "level_changed", [["level", "text"], ["visit", "integer"], ["scenario", "map"]]],
  [125, "travel_changed", [["phase", "text"], ["level", "text"], ["waiting", "list"], ["ends_tick", "integer"]]],
  [126, "options_changed", [["options", "map"]]],
  [127, "suspended", []],
  [128, "resumed", []],
  [130, "bots_changed", [["teammates", "list"], ["stand_ins", "list"], ["clients", "list"]]],
  [131, "order_changed", [["seat", "integer"], ["goal", "text", "none"], ["position", "position", [0.0, 0.0, 0.0]], ["id", "integer", 0], ["within", "hundredths", 1.0], ["attack", "integer", null], ["use", "flag", false], ["hold_fire", "flag", false], ["ignores", "list", []]]],
];

/**
 * An enemy appeared and can be hurt. Its `entrance` runs from `start` for `duration` s.
 * @typedef {object} SpawnedFact
 * @property {"spawned"} event
 * @property {number} id
 * @property {string} kind
 * @property {Position} position
 * @property {string} spawner
 * @property {number} wave
 * @property {string} pattern
 * @property {string} effect
 * @property {string} look
 * @property {boolean} reused
 * @property {string} entrance
 * @property {Position} start
 * @property {number} duration
 * @property {number} speed
 * @property {number} health
 * @property {string} telegraph What marks `position` during the entrance: `shadow`, `mound` or `none`. With a mark, the effect belongs to `arrived`.
 * @property {number} route The `id` of the scenario's route that it marches along, or 0.
 * @property {number} group Its spawner's number for the group that it came with, or 0.
 * @property {number} cost What its director paid for it.
 * @property {string} origin `child` if it was born of a death, `boss` for a director's boss, or else `purchase`.
 * @property {Modifier[]} modifiers Any of `fast`, `shielded`, `explosive` and `regenerating`: as a number, 1, 2, 4 and 8.
 */

/**
 * An enemy's entrance is over, and it can act.
 * @typedef {object} ArrivedFact
 * @property {"arrived"} event
 * @property {number} id
 */

/**
 * An enemy went back to the pool. All but `reason` is as it was in `spawned`.
 * @typedef {object} DespawnedFact
 * @property {"despawned"} event
 * @property {number} id
 * @property {string} kind
 * @property {Position} position
 * @property {string} spawner
 * @property {number} wave
 * @property {string} pattern
 * @property {string} effect
 * @property {string} look
 * @property {boolean} reused
 * @property {string} reason
 */

/**
 * An enemy was hurt, by the player in seat `by` if that is not null.
 * @typedef {object} EnemyDamagedFact
 * @property {"enemy_damaged"} event
 * @property {number} id
 * @property {number} amount
 * @property {string} damage_type
 * @property {number | null} by
 */

/**
 * An enemy's health ran out. Its body lies for 0.7 s or until it explodes, then despawns.
 * @typedef {object} EnemyDiedFact
 * @property {"enemy_died"} event
 * @property {number} id
 * @property {number | null} by
 * @property {number} reward Its kind's reward, raised by its modifiers. It is 0 if it died of its own attack.
 */

/**
 * A player shot, and hit the enemy `hit` first if that is not null.
 * @typedef {object} FiredFact
 * @property {"fired"} event
 * @property {number} seat
 * @property {number | null} hit
 * @property {string} weapon
 * @property {number} pitch
 * @property {boolean} late The tick on screen was older than `players.rewind`, so a newer one was judged.
 */

/**
 * A player was hurt, by the enemy `by` if that is not null.
 * @typedef {object} PlayerDamagedFact
 * @property {"player_damaged"} event
 * @property {number} seat
 * @property {number} amount
 * @property {string} damage_type
 * @property {number | null} by
 */

/**
 * A player was killed by the enemy `by` or, if that is null, by bleeding or the rules.
 * @typedef {object} PlayerDiedFact
 * @property {"player_died"} event
 * @property {number} seat
 * @property {number | null} by
 */

/**
 * A player is back in play with full health.
 * @typedef {object} PlayerRespawnedFact
 * @property {"player_respawned"} event
 * @property {number} seat
 */

/**
 * A player took a seat.
 * @typedef {object} PlayerJoinedFact
 * @property {"player_joined"} event
 * @property {number} seat
 * @property {string} name
 */

/**
 * A seat is free: its player `left`, was `kicked`, or was away until the seat `timed_out`.
 *
 * A bot that makes room for someone is `replaced`.
 * @typedef {object} PlayerLeftFact
 * @property {"player_left"} event
 * @property {number} seat
 * @property {string} reason
 */

/**
 * A player lost the connection. The seat is kept, and enemies ignore it.
 * @typedef {object} PlayerAwayFact
 * @property {"player_away"} event
 * @property {number} seat
 */

/**
 * A player who was away has resumed.
 * @typedef {object} PlayerBackFact
 * @property {"player_back"} event
 * @property {number} seat
 */

/**
 * The player in `seat` now leads.
 * @typedef {object} LeaderChangedFact
 * @property {"leader_changed"} event
 * @property {number} seat
 */

/**
 * A wave began. `waves` is 0 if endless; `scale` has the curve's five multipliers.
 * @typedef {object} WaveStartedFact
 * @property {"wave_started"} event
 * @property {string} spawner
 * @property {number} wave
 * @property {number} waves
 * @property {string} name
 * @property {number} total
 * @property {boolean} rest
 * @property {Record<string, number>} scale
 */

/**
 * Every enemy of a wave has come and gone. `escaped` counts all that were not killed.
 * @typedef {object} WaveClearedFact
 * @property {"wave_cleared"} event
 * @property {string} spawner
 * @property {number} wave
 * @property {number} waves
 * @property {string} name
 * @property {number} killed
 * @property {number} escaped
 * @property {number} seconds
 */

/**
 * The last wave was cleared. The figures cover the whole run.
 * @typedef {object} AllWavesDoneFact
 * @property {"all_waves_done"} event
 * @property {string} spawner
 * @property {number} waves
 * @property {number} killed
 * @property {number} escaped
 * @property {number} seconds
 */

/**
 * What a spawner is doing. It is sent on change, at most five times a second.
 * @typedef {object} SpawnerChangedFact
 * @property {"spawner_changed"} event
 * @property {string} spawner
 * @property {string} phase `idle`, `stopped`, or one of its director's phases.
 * @property {number} wave The last wave that started. Sync digests compare this counter.
 * @property {number} waves How many it will play, or 0 if there is no end.
 * @property {number} alive
 * @property {number} killed
 * @property {number} escaped
 * @property {number} spawned_total Like `killed` and `escaped`, it counts from the spawner's start.
 * @property {boolean} running
 * @property {string} pattern
 * @property {string} effect
 * @property {string | null} curve
 * @property {string} name The wave's name.
 * @property {number} spawned How many of the wave's `total` are out.
 * @property {number} total
 * @property {number} wave_alive How many of the wave's enemies have yet to despawn.
 * @property {number | null} next_tick When the current wait ends.
 */

/**
 * The counters of the room's enemy pool. It is sent on change, at most five times a second.
 * @typedef {object} PoolChangedFact
 * @property {"pool_changed"} event
 * @property {number} created Slots made, by a spawn or by prewarming.
 * @property {number} reused Spawns that found a slot waiting.
 * @property {number} released
 * @property {number} active Enemies in play, bodies included.
 * @property {number} pooled
 * @property {number} peak_active
 * @property {number} entities Active and pooled together: how many objects a game that mirrors the pool holds.
 */

/**
 * The round entered a phase, or one more of its waves was cleared.
 * @typedef {object} RoundChangedFact
 * @property {"round_changed"} event
 * @property {number} round
 * @property {string} phase `waiting`, `countdown`, `playing`, `victory`, `defeat` or `results`.
 * @property {number | null} ends_tick When the phase ends, if a clock ends it.
 * @property {number} waves_cleared
 * @property {string | null} outcome `victory` or `defeat`, once the round is decided. The fields below are filled in then.
 * @property {string | null} reason `cleared`, `time_up`, `wiped_out` or `abandoned`.
 * @property {number} seconds
 * @property {number} killed
 * @property {number} escaped
 * @property {Array<number>} kills For each seat.
 */

/**
 * The sync check has new settings.
 * @typedef {object} SyncChangedFact
 * @property {"sync_changed"} event
 * @property {boolean} enabled
 * @property {number} interval
 * @property {number} grace
 * @property {number} tolerance
 */

/**
 * A turret shot the enemy `hit`.
 * @typedef {object} TurretFiredFact
 * @property {"turret_fired"} event
 * @property {string} turret
 * @property {number} hit
 */

/**
 * An enemy marked where it is about to strike. It has at most one mark at a time.
 * @typedef {object} TelegraphedFact
 * @property {"telegraphed"} event
 * @property {number} id The enemy's or, below 0, the number of a mark that the game's rules made.
 * @property {string} telegraph What to draw: `shot`, `shell`, `slam`, `charge`, `pounce`, `blast` or a scenario's own.
 * @property {boolean} line Whether the mark is a line from `start` to `position`, or else a circle around `position`.
 * @property {Position} start Where the enemy stands, or where a line of the rules' begins.
 * @property {Position} position
 * @property {number} radius A player is hit who is this near to the line, or to the middle of the circle.
 * @property {number} duration For how long it shows in all.
 * @property {number} lands_tick When the blow lands, or the charge begins.
 */

/**
 * An enemy's mark is gone. Unless it `landed`, the attack was broken off, and none is hit.
 * @typedef {object} TelegraphEndedFact
 * @property {"telegraph_ended"} event
 * @property {number} id
 * @property {boolean} landed
 */

/**
 * An enemy's shield was raised or hit. It takes the next `shield` points of damage.
 * @typedef {object} ShieldedFact
 * @property {"shielded"} event
 * @property {number} id
 * @property {number} shield
 */

/**
 * An enemy helped the enemy `ally`. If it raised a shield too, `shielded` follows.
 * @typedef {object} SupportedFact
 * @property {"supported"} event
 * @property {number} id
 * @property {number} ally
 * @property {number} healed
 */

/**
 * With `players.solid`: all the enemies that are on a link now, and so block nobody.
 * @typedef {object} OnLinksChangedFact
 * @property {"on_links_changed"} event
 * @property {Array<number>} ids
 */

/**
 * How far a `credits` director has got with its stage.
 * @typedef {object} StageChangedFact
 * @property {"stage_changed"} event
 * @property {string} spawner
 * @property {number} stage
 * @property {string} phase `exploring`, `summoning` until the boss is born, `boss`, `cleared`, `done` or `stopped`.
 * @property {number} kills How many of the kills that are `needed` for the boss have been made.
 * @property {number} needed
 * @property {number | null} boss The boss's id, while it lives.
 * @property {string | null} blocked Why the boss has yet to be born, if it is held up.
 */

/**
 * A transport brings a group. Its members are `spawned` one by one, within `radius`.
 * @typedef {object} DropChangedFact
 * @property {"drop_changed"} event
 * @property {string} spawner
 * @property {number} group
 * @property {string} phase `incoming`, then `landed` at the first birth, or `cancelled` if there is none.
 * @property {Position} position
 * @property {number} radius
 * @property {number} lands_tick The earliest tick of its first birth. It waits while players are too near.
 */

/**
 * The combo multiplier or the threat tier of an `adaptive` director changed.
 * @typedef {object} HeatChangedFact
 * @property {"heat_changed"} event
 * @property {string} spawner
 * @property {number} multiplier
 * @property {string} tier `low`, `medium`, `high` or `critical`.
 */

/**
 * Which hubs of a `zones` director are `lit`, and which dark ones are being `held`.
 * @typedef {object} HubsChangedFact
 * @property {"hubs_changed"} event
 * @property {string} spawner
 * @property {Array<string>} lit
 * @property {Array<string>} held
 */

/**
 * A `clock` director turned. No message says when it will turn next.
 * @typedef {object} ClockChangedFact
 * @property {"clock_changed"} event
 * @property {string} spawner
 * @property {string} phase `quiet`, `warning` or `attack`.
 * @property {string} alert The text to show. It is empty outside a warning.
 * @property {number} period During a warning, the throb goes from 0 to 1 and back once in this much match time.
 */

/**
 * The party is `away`, so that nothing spawns, or is back.
 * @typedef {object} PartyChangedFact
 * @property {"party_changed"} event
 * @property {boolean} away
 */

/**
 * These spawners answered a `crescendo` request.
 * @typedef {object} CrescendoStartedFact
 * @property {"crescendo_started"} event
 * @property {Array<string>} spawners
 */

/**
 * A door was opened or shut.
 * @typedef {object} DoorChangedFact
 * @property {"door_changed"} event
 * @property {string} door
 * @property {boolean} open
 */

/**
 * An enemy set off on a `jump`, `drop`, `ladder` or `climb`: number `link` of the mesh's.
 * @typedef {object} LinkTakenFact
 * @property {"link_taken"} event
 * @property {number} id
 * @property {number} link
 * @property {string} link_kind
 * @property {number} duration
 */

/**
 * An enemy with senses was unaware, and no longer is.
 * @typedef {object} AlertedFact
 * @property {"alerted"} event
 * @property {number} id
 * @property {string} cause `sight`, `noise`, `damage`, `alarm`, `lure`, `goal` or `hunt`.
 * @property {number | null} by The seat of the player who caused it, if one did.
 */

/**
 * An enemy with senses saw a player, for the first time since it was unaware.
 * @typedef {object} SpottedFact
 * @property {"spotted"} event
 * @property {number} id
 * @property {number} seat
 */

/**
 * An enemy's search found nobody, and it is unaware again.
 * @typedef {object} GaveUpFact
 * @property {"gave_up"} event
 * @property {number} id
 */

/**
 * The game's rules made a noise. A weapon's noise has no event of its own.
 * @typedef {object} NoiseMadeFact
 * @property {"noise_made"} event
 * @property {Position} position
 * @property {number} radius
 * @property {number | null} by
 */

/**
 * Until `ends_tick`, enemies within `radius` are drawn to `position`.
 * @typedef {object} LurePlacedFact
 * @property {"lure_placed"} event
 * @property {number} id
 * @property {Position} position
 * @property {number} radius
 * @property {number} ends_tick
 */

/**
 * A lure ran out, or was ended early.
 * @typedef {object} LureEndedFact
 * @property {"lure_ended"} event
 * @property {number} id
 */

/**
 * An enemy got a status, got it again, or lost it. All of its statuses go with `enemy_died`.
 * @typedef {object} EnemyStatusFact
 * @property {"enemy_status"} event
 * @property {number} id
 * @property {string} status
 * @property {number} stacks It is 0 when the status has ended.
 * @property {number | null} ends_tick Null if it lasts until it is removed.
 * @property {number | null} by The seat that last applied it.
 */

/**
 * The same for a player. All of a seat's statuses go with its `player_left`.
 * @typedef {object} PlayerStatusFact
 * @property {"player_status"} event
 * @property {number} seat
 * @property {string} status
 * @property {number} stacks
 * @property {number | null} ends_tick
 * @property {number | null} by The id of the enemy that last applied it.
 */

/**
 * The speed that a player will have when the next of their statuses runs out.
 * @typedef {object} NextSpeedChangedFact
 * @property {"next_speed_changed"} event
 * @property {number} seat
 * @property {number | null} after_tick Inputs that are played on a later tick move them at `speed`. Null if no change is due.
 * @property {number} speed In m/s.
 */

/**
 * An enemy's attack reached a player, harmful or not. It is sent only if rules listen to it.
 * @typedef {object} EnemyAttackedFact
 * @property {"enemy_attacked"} event
 * @property {number} id
 * @property {number} seat
 * @property {string | null} ability The `telegraph` of its ability, or null for its plain attack.
 */

/**
 * The `enemy_damaged` that follows is from a shot through one of the enemy's weak points.
 * @typedef {object} WeakPointHitFact
 * @property {"weak_point_hit"} event
 * @property {number} id
 * @property {string} weak_point
 */

/**
 * An enemy took hold of a player. Until `released`, the host alone moves them.
 * @typedef {object} GrabbedFact
 * @property {"grabbed"} event
 * @property {number} id
 * @property {number} seat
 * @property {string} grab `pin`, `pull` or `carry`.
 * @property {number | null} ends_tick When it lets go at the latest. Null if it has no limit.
 */

/**
 * A grab is over.
 * @typedef {object} ReleasedFact
 * @property {"released"} event
 * @property {number} id
 * @property {number} seat
 * @property {string} reason `damage`, `shove`, `killed`, `stunned`, `time`, `line`, `fell`, `away`, `left`, `teleport`, `despawned`, `reset` or `rules`.
 * @property {number | null} by The seat of the teammate who freed them, if one did.
 */

/**
 * An enemy became another kind. These fields replace those of its `spawned`.
 * @typedef {object} TransformedFact
 * @property {"transformed"} event
 * @property {number} id
 * @property {string} kind
 * @property {number} speed
 * @property {number} health Its full health. The state table has what is left.
 */

/**
 * A player's exact place at the end of this tick, when their own controls do not tell it.
 * @typedef {object} MovementChangedFact
 * @property {"movement_changed"} event
 * @property {number} seat
 * @property {string} reason `respawn`, `teleport`, `blocked`, `too_fast`, `door`, `knockback` or `state`: the first of these that applies. `state` is a new speed, a fall or a rise. In a snapshot it is `none`.
 * @property {number} placement It rises each time that the host overrules the player's position.
 * @property {number} ack The last input or pose taken.
 * @property {number} credit How many more inputs the host would have played on this tick.
 * @property {number} poly
 * @property {number} x
 * @property {number} y
 * @property {number} z In metres, and not rounded.
 * @property {number} push_x
 * @property {number} push_z Knockback, in m/s.
 * @property {number} speed In m/s. It is 0 for the dead.
 */

/**
 * A player's weapons or rounds changed, or they switched weapons or began or ended a reload.
 * @typedef {object} WeaponChangedFact
 * @property {"weapon_changed"} event
 * @property {number} seat
 * @property {string | null} weapon The one in hand, or null if they have none.
 * @property {number | null} loaded Rounds in its magazine, or null if it has none.
 * @property {number | null} spare Rounds to reload from, or null if there is no end to them.
 * @property {number | null} reloaded_tick During a reload, about when it ends.
 * @property {Array<number>} carried The numbers that `equip` can choose.
 */

/**
 * A player fell or rose, a revive began or broke off, or their full health changed.
 * @typedef {object} LifeChangedFact
 * @property {"life_changed"} event
 * @property {number} seat
 * @property {string} state `alive`, `downed` or `dead`.
 * @property {number} max_health
 * @property {number | null} ends_tick When the downed bleed out or the dead respawn, if a clock runs.
 * @property {number | null} respawns How many are left, or null if there is no limit.
 * @property {number | null} reviver The seat that is reviving them.
 * @property {number | null} revived_tick When that revive will be done. It takes `players.downed.revive_time` in all.
 */

/**
 * A player's score for the round: the rewards of their kills, and what the rules added.
 * @typedef {object} ScoreChangedFact
 * @property {"score_changed"} event
 * @property {number} seat
 * @property {number} score
 * @property {number} kills
 */

/**
 * A player fell, to the enemy `by` if that is not null, and can be revived.
 * @typedef {object} PlayerDownedFact
 * @property {"player_downed"} event
 * @property {number} seat
 * @property {number | null} by
 */

/**
 * A player got up, with the help of the seat `by` if that is not null.
 * @typedef {object} PlayerRevivedFact
 * @property {"player_revived"} event
 * @property {number} seat
 * @property {number | null} by
 */

/**
 * After t s from `from_tick` it is at `position` + `velocity` t, less `gravity` t² / 2 in y.
 * @typedef {object} ProjectileLaunchedFact
 * @property {"projectile_launched"} event
 * @property {number} id
 * @property {string} look The name of the weapon, or the `telegraph` of an enemy's shot.
 * @property {number | null} seat
 * @property {number | null} enemy One of these two shot it or, if both are null, a turret or the rules.
 * @property {Position} position
 * @property {Position} velocity
 * @property {number} gravity
 * @property {number} radius
 * @property {number} from_tick
 */

/**
 * A projectile hit something at `position`, or got to the end of its range.
 * @typedef {object} ProjectileEndedFact
 * @property {"projectile_ended"} event
 * @property {number} id
 * @property {Position} position
 */

/**
 * A shot burst. `seat` is null if it was no player's, or they have left.
 * @typedef {object} ExplodedFact
 * @property {"exploded"} event
 * @property {number | null} seat
 * @property {string} weapon
 * @property {Position} position
 * @property {number} radius
 */

/**
 * An enemy keeps only `share` of its speed until `ends_tick`.
 * @typedef {object} SlowedFact
 * @property {"slowed"} event
 * @property {number} id
 * @property {number} share
 * @property {number} ends_tick
 */

/**
 * An enemy takes damage over time until `ends_tick`. Each pulse is an `enemy_damaged`.
 * @typedef {object} BurningFact
 * @property {"burning"} event
 * @property {number} id
 * @property {string} damage_type
 * @property {number} ends_tick
 */

/**
 * A claim, or a hit in it, had no effect. A seat gets at most one of these in a tick.
 * @typedef {object} ClaimRefusedFact
 * @property {"claim_refused"} event
 * @property {number} seat
 * @property {string} reason `weapon`, `rate`, `ammo`, `count`, `range`, `sight` or, if they cannot fire, `status`.
 */

/**
 * A player's automatic weapon shot, and hit the enemy `hit` first if that is not null.
 * @typedef {object} AutomaticFiredFact
 * @property {"automatic_fired"} event
 * @property {number} seat
 * @property {number | null} hit
 * @property {string} weapon
 * @property {number} yaw
 * @property {number} pitch
 */

/**
 * The game's rules shot from `position`, and hit the enemy `hit` first if that is not null.
 * @typedef {object} ShotFiredFact
 * @property {"shot_fired"} event
 * @property {number | null} seat Who gets the credit.
 * @property {number | null} hit
 * @property {string} weapon
 * @property {number} yaw
 * @property {number} pitch
 * @property {Position} position
 * @property {Record<string, any>} figures Those of the weapon's fields that were not the scenario's for this shot.
 */

/**
 * A player's automatic weapons or the figures of their weapons changed.
 * @typedef {object} LoadoutChangedFact
 * @property {"loadout_changed"} event
 * @property {number} seat
 * @property {Array<string>} automatic The names of the automatic weapons that they carry.
 * @property {Record<string, any>} figures By weapon: an object with the fields that replace the scenario's for this player.
 */

/**
 * An object fired the `weapon` of its type at the enemy `target`, from just above its top.
 * @typedef {object} ObjectFiredFact
 * @property {"object_fired"} event
 * @property {number} id
 * @property {number} target
 * @property {number | null} seat Who gets the credit.
 * @property {string} weapon
 * @property {number} yaw
 */

/**
 * The game's rules announced something. `data` is an object of JSON values.
 * @typedef {object} CustomFact
 * @property {"custom"} event
 * @property {string} name
 * @property {Record<string, any>} data
 */

/**
 * The rules gave a property of the room a new JSON `value`. Null removes it.
 * @typedef {object} RoomPropertyFact
 * @property {"room_property"} event
 * @property {string} key
 * @property {any} value
 */

/**
 * The same for a player. All of a seat's properties go with its `player_left`.
 * @typedef {object} PlayerPropertyFact
 * @property {"player_property"} event
 * @property {number} seat
 * @property {string} key
 * @property {any} value
 */

/**
 * The same for an enemy. All of its properties go with its `despawned`.
 * @typedef {object} EnemyPropertyFact
 * @property {"enemy_property"} event
 * @property {number} id
 * @property {string} key
 * @property {any} value
 */

/**
 * The `player_damaged` that follows, and any fall from it, is the doing of the seat `by`.
 * @typedef {object} FriendlyFireFact
 * @property {"friendly_fire"} event
 * @property {number} seat
 * @property {number} by
 */

/**
 * Who may join, who is ready, and how many watch.
 * @typedef {object} LobbyChangedFact
 * @property {"lobby_changed"} event
 * @property {boolean} public
 * @property {number} seats The most players that the room takes now.
 * @property {Array<number>} ready The seats whose players are ready.
 * @property {number} spectators
 */

/**
 * An object appeared, with the middle of its bottom at `position`.
 * @typedef {object} ObjectPlacedFact
 * @property {"object_placed"} event
 * @property {number} id
 * @property {string} type
 * @property {Position} position
 * @property {number} yaw
 * @property {number} health It is 0 if its type has none.
 * @property {number | null} ends_tick When its lifetime is over.
 */

/**
 * An object is gone.
 * @typedef {object} ObjectRemovedFact
 * @property {"object_removed"} event
 * @property {number} id
 * @property {string} reason `removed` by the rules, `expired`, `collected`, `triggered`, `destroyed`, or `replaced` by a newer one at `max_objects`.
 */

/**
 * An object goes straight from `start` to `position`, between two ticks that may be one.
 * @typedef {object} ObjectMovedFact
 * @property {"object_moved"} event
 * @property {number} id
 * @property {Position} start
 * @property {Position} position
 * @property {number} yaw
 * @property {number} from_tick
 * @property {number} arrives_tick
 */

/**
 * A pickup flies from `start` to a player. An `object_moved` or `object_removed` ends that.
 * @typedef {object} ObjectAttractedFact
 * @property {"object_attracted"} event
 * @property {number} id
 * @property {number} seat
 * @property {Position} start
 * @property {number} from_tick
 * @property {number} arrives_tick
 */

/**
 * A pickup or a trigger was touched, by the player in `seat` or else by an `enemy`.
 * @typedef {object} ObjectTouchedFact
 * @property {"object_touched"} event
 * @property {number} id
 * @property {number | null} seat
 * @property {number | null} enemy
 */

/**
 * An object was hurt, by the player in `seat`, by an `enemy` or by neither.
 * @typedef {object} ObjectDamagedFact
 * @property {"object_damaged"} event
 * @property {number} id
 * @property {number} amount
 * @property {number} health What it has left.
 * @property {number | null} seat
 * @property {number | null} enemy
 */

/**
 * An object gained health, from the player in `seat` if that is not null.
 * @typedef {object} ObjectRepairedFact
 * @property {"object_repaired"} event
 * @property {number} id
 * @property {number} amount
 * @property {number} health What it has now.
 * @property {number | null} seat
 */

/**
 * In a snapshot, this stands for the `object_placed` of many whose `yaw` and `health` are 0.
 * @typedef {object} ObjectsListedFact
 * @property {"objects_listed"} event
 * @property {string} type
 * @property {Array<number>} ids
 * @property {Array<number>} centimetres The x, y and z of each in turn. They are centimetres in JSON too.
 * @property {Array<number>} ends_ticks For each, or empty if the type has no lifetime.
 */

/**
 * A round began, and all objects are gone.
 * @typedef {object} ObjectsClearedFact
 * @property {"objects_cleared"} event
 * @property {number} removed How many there were.
 */

/**
 * A door with health was hurt or repaired.
 * @typedef {object} DoorHealthChangedFact
 * @property {"door_health_changed"} event
 * @property {string} door
 * @property {number} health What it has now.
 */

/**
 * A door's health ran out, perhaps by an `enemy`'s hit. A `door_changed` opens it.
 * @typedef {object} DoorBrokenFact
 * @property {"door_broken"} event
 * @property {string} door
 * @property {number | null} enemy
 */

/**
 * The room is on another map. Load it, and then send the request `loaded`.
 *
 * A snapshot follows, which replaces all that the client knew of the last level.
 * @typedef {object} LevelChangedFact
 * @property {"level_changed"} event
 * @property {string} level
 * @property {number} visit It rises with each travel. `loaded` repeats it.
 * @property {Record<string, any>} scenario These keys replace those of the welcome's `scenario`.
 */

/**
 * A travel entered a phase, or a player has loaded.
 * @typedef {object} TravelChangedFact
 * @property {"travel_changed"} event
 * @property {string} phase `building` while a map is generated, `loading` while the room waits, and then `playing`.
 * @property {string} level
 * @property {Array<number>} waiting The seats that have yet to load. They are out of play, even in the phase `playing`.
 * @property {number | null} ends_tick When `loading` ends at the latest.
 */

/**
 * The value of each of the scenario's `options`, as the room was created.
 * @typedef {object} OptionsChangedFact
 * @property {"options_changed"} event
 * @property {Record<string, any>} options
 */

/**
 * The rules have suspended the match. The room closes, and its players get a save.
 * @typedef {object} SuspendedFact
 * @property {"suspended"} event
 */

/**
 * The match goes on from a save.
 * @typedef {object} ResumedFact
 * @property {"resumed"} event
 */

/**
 * The seats that bots play. Until it comes, there are none.
 * @typedef {object} BotsChangedFact
 * @property {"bots_changed"} event
 * @property {Array<number>} teammates The host plays these, and no client has them.
 * @property {Array<number>} stand_ins The host plays these while their players are away.
 * @property {Array<number>} clients Their clients have said that they are bots.
 */

/**
 * The rules gave an order to a client that is a bot. It replaces that seat's last one.
 * @typedef {object} OrderChangedFact
 * @property {"order_changed"} event
 * @property {number} seat
 * @property {string} goal What to go to: `none`, `position`, `player`, `enemy` or `object`.
 * @property {Position} position
 * @property {number} id The player's seat, or the id of the enemy or the object.
 * @property {number} within How near to get, and to stay.
 * @property {number | null} attack The id of an enemy to shoot before any other.
 * @property {boolean} use Hold `revive`.
 * @property {boolean} hold_fire
 * @property {Array<string>} ignores The types of pickup that it does not go for.
 */

/**
 * @typedef {object} Facts
 * @property {SpawnedFact} spawned An enemy appeared and can be hurt. Its `entrance` runs from `start` for `duration` s.
 * @property {ArrivedFact} arrived An enemy's entrance is over, and it can act.
 * @property {DespawnedFact} despawned An enemy went back to the pool. All but `reason` is as it was in `spawned`.
 * @property {EnemyDamagedFact} enemy_damaged An enemy was hurt, by the player in seat `by` if that is not null.
 * @property {EnemyDiedFact} enemy_died An enemy's health ran out. Its body lies for 0.7 s or until it explodes, then despawns.
 * @property {FiredFact} fired A player shot, and hit the enemy `hit` first if that is not null.
 * @property {PlayerDamagedFact} player_damaged A player was hurt, by the enemy `by` if that is not null.
 * @property {PlayerDiedFact} player_died A player was killed by the enemy `by` or, if that is null, by bleeding or the rules.
 * @property {PlayerRespawnedFact} player_respawned A player is back in play with full health.
 * @property {PlayerJoinedFact} player_joined A player took a seat.
 * @property {PlayerLeftFact} player_left A seat is free: its player `left`, was `kicked`, or was away until the seat `timed_out`. A bot that makes room for someone is `replaced`.
 * @property {PlayerAwayFact} player_away A player lost the connection. The seat is kept, and enemies ignore it.
 * @property {PlayerBackFact} player_back A player who was away has resumed.
 * @property {LeaderChangedFact} leader_changed The player in `seat` now leads.
 * @property {WaveStartedFact} wave_started A wave began. `waves` is 0 if endless; `scale` has the curve's five multipliers.
 * @property {WaveClearedFact} wave_cleared Every enemy of a wave has come and gone. `escaped` counts all that were not killed.
 * @property {AllWavesDoneFact} all_waves_done The last wave was cleared. The figures cover the whole run.
 * @property {SpawnerChangedFact} spawner_changed What a spawner is doing. It is sent on change, at most five times a second.
 * @property {PoolChangedFact} pool_changed The counters of the room's enemy pool. It is sent on change, at most five times a second.
 * @property {RoundChangedFact} round_changed The round entered a phase, or one more of its waves was cleared.
 * @property {SyncChangedFact} sync_changed The sync check has new settings.
 * @property {TurretFiredFact} turret_fired A turret shot the enemy `hit`.
 * @property {TelegraphedFact} telegraphed An enemy marked where it is about to strike. It has at most one mark at a time.
 * @property {TelegraphEndedFact} telegraph_ended An enemy's mark is gone. Unless it `landed`, the attack was broken off, and none is hit.
 * @property {ShieldedFact} shielded An enemy's shield was raised or hit. It takes the next `shield` points of damage.
 * @property {SupportedFact} supported An enemy helped the enemy `ally`. If it raised a shield too, `shielded` follows.
 * @property {OnLinksChangedFact} on_links_changed With `players.solid`: all the enemies that are on a link now, and so block nobody.
 * @property {StageChangedFact} stage_changed How far a `credits` director has got with its stage.
 * @property {DropChangedFact} drop_changed A transport brings a group. Its members are `spawned` one by one, within `radius`.
 * @property {HeatChangedFact} heat_changed The combo multiplier or the threat tier of an `adaptive` director changed.
 * @property {HubsChangedFact} hubs_changed Which hubs of a `zones` director are `lit`, and which dark ones are being `held`.
 * @property {ClockChangedFact} clock_changed A `clock` director turned. No message says when it will turn next.
 * @property {PartyChangedFact} party_changed The party is `away`, so that nothing spawns, or is back.
 * @property {CrescendoStartedFact} crescendo_started These spawners answered a `crescendo` request.
 * @property {DoorChangedFact} door_changed A door was opened or shut.
 * @property {LinkTakenFact} link_taken An enemy set off on a `jump`, `drop`, `ladder` or `climb`: number `link` of the mesh's.
 * @property {AlertedFact} alerted An enemy with senses was unaware, and no longer is.
 * @property {SpottedFact} spotted An enemy with senses saw a player, for the first time since it was unaware.
 * @property {GaveUpFact} gave_up An enemy's search found nobody, and it is unaware again.
 * @property {NoiseMadeFact} noise_made The game's rules made a noise. A weapon's noise has no event of its own.
 * @property {LurePlacedFact} lure_placed Until `ends_tick`, enemies within `radius` are drawn to `position`.
 * @property {LureEndedFact} lure_ended A lure ran out, or was ended early.
 * @property {EnemyStatusFact} enemy_status An enemy got a status, got it again, or lost it. All of its statuses go with `enemy_died`.
 * @property {PlayerStatusFact} player_status The same for a player. All of a seat's statuses go with its `player_left`.
 * @property {NextSpeedChangedFact} next_speed_changed The speed that a player will have when the next of their statuses runs out.
 * @property {EnemyAttackedFact} enemy_attacked An enemy's attack reached a player, harmful or not. It is sent only if rules listen to it.
 * @property {WeakPointHitFact} weak_point_hit The `enemy_damaged` that follows is from a shot through one of the enemy's weak points.
 * @property {GrabbedFact} grabbed An enemy took hold of a player. Until `released`, the host alone moves them.
 * @property {ReleasedFact} released A grab is over.
 * @property {TransformedFact} transformed An enemy became another kind. These fields replace those of its `spawned`.
 * @property {MovementChangedFact} movement_changed A player's exact place at the end of this tick, when their own controls do not tell it.
 * @property {WeaponChangedFact} weapon_changed A player's weapons or rounds changed, or they switched weapons or began or ended a reload.
 * @property {LifeChangedFact} life_changed A player fell or rose, a revive began or broke off, or their full health changed.
 * @property {ScoreChangedFact} score_changed A player's score for the round: the rewards of their kills, and what the rules added.
 * @property {PlayerDownedFact} player_downed A player fell, to the enemy `by` if that is not null, and can be revived.
 * @property {PlayerRevivedFact} player_revived A player got up, with the help of the seat `by` if that is not null.
 * @property {ProjectileLaunchedFact} projectile_launched After t s from `from_tick` it is at `position` + `velocity` t, less `gravity` t² / 2 in y.
 * @property {ProjectileEndedFact} projectile_ended A projectile hit something at `position`, or got to the end of its range.
 * @property {ExplodedFact} exploded A shot burst. `seat` is null if it was no player's, or they have left.
 * @property {SlowedFact} slowed An enemy keeps only `share` of its speed until `ends_tick`.
 * @property {BurningFact} burning An enemy takes damage over time until `ends_tick`. Each pulse is an `enemy_damaged`.
 * @property {ClaimRefusedFact} claim_refused A claim, or a hit in it, had no effect. A seat gets at most one of these in a tick.
 * @property {AutomaticFiredFact} automatic_fired A player's automatic weapon shot, and hit the enemy `hit` first if that is not null.
 * @property {ShotFiredFact} shot_fired The game's rules shot from `position`, and hit the enemy `hit` first if that is not null.
 * @property {LoadoutChangedFact} loadout_changed A player's automatic weapons or the figures of their weapons changed.
 * @property {ObjectFiredFact} object_fired An object fired the `weapon` of its type at the enemy `target`, from just above its top.
 * @property {CustomFact} custom The game's rules announced something. `data` is an object of JSON values.
 * @property {RoomPropertyFact} room_property The rules gave a property of the room a new JSON `value`. Null removes it.
 * @property {PlayerPropertyFact} player_property The same for a player. All of a seat's properties go with its `player_left`.
 * @property {EnemyPropertyFact} enemy_property The same for an enemy. All of its properties go with its `despawned`.
 * @property {FriendlyFireFact} friendly_fire The `player_damaged` that follows, and any fall from it, is the doing of the seat `by`.
 * @property {LobbyChangedFact} lobby_changed Who may join, who is ready, and how many watch.
 * @property {ObjectPlacedFact} object_placed An object appeared, with the middle of its bottom at `position`.
 * @property {ObjectRemovedFact} object_removed An object is gone.
 * @property {ObjectMovedFact} object_moved An object goes straight from `start` to `position`, between two ticks that may be one.
 * @property {ObjectAttractedFact} object_attracted A pickup flies from `start` to a player. An `object_moved` or `object_removed` ends that.
 * @property {ObjectTouchedFact} object_touched A pickup or a trigger was touched, by the player in `seat` or else by an `enemy`.
 * @property {ObjectDamagedFact} object_damaged An object was hurt, by the player in `seat`, by an `enemy` or by neither.
 * @property {ObjectRepairedFact} object_repaired An object gained health, from the player in `seat` if that is not null.
 * @property {ObjectsListedFact} objects_listed In a snapshot, this stands for the `object_placed` of many whose `yaw` and `health` are 0.
 * @property {ObjectsClearedFact} objects_cleared A round began, and all objects are gone.
 * @property {DoorHealthChangedFact} door_health_changed A door with health was hurt or repaired.
 * @property {DoorBrokenFact} door_broken A door's health ran out, perhaps by an `enemy`'s hit. A `door_changed` opens it.
 * @property {LevelChangedFact} level_changed The room is on another map. Load it, and then send the request `loaded`. A snapshot follows, which replaces all that the client knew of the last level.
 * @property {TravelChangedFact} travel_changed A travel entered a phase, or a player has loaded.
 * @property {OptionsChangedFact} options_changed The value of each of the scenario's `options`, as the room was created.
 * @property {SuspendedFact} suspended The rules have suspended the match. The room closes, and its players get a save.
 * @property {ResumedFact} resumed The match goes on from a save.
 * @property {BotsChangedFact} bots_changed The seats that bots play. Until it comes, there are none.
 * @property {OrderChangedFact} order_changed The rules gave an order to a client that is a bot. It replaces that seat's last one.
 */
