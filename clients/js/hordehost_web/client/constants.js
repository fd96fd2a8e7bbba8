// `make docs` writes this file from the protocol's constants. Times are in ms.

/** By default, a first join is given up after this long. */
export const CONNECT_MS = 10000;
/** By default, a room that was lost is looked for this long. */
export const RECONNECT_MS = 300000;
/** A websocket is given at least this long to open. */
export const OPEN_MS = 2000;
/** The wait for the answer to a hello. A host may hold one for 10 s while it takes the room over.
 * */
export const ANSWER_MS = 12000;
/** So many redirects in a row are followed. One more ends the attempt. */
export const REDIRECTS_MAX = 8;
/** The pause after a round of failed attempts. It doubles each round, and a random part of up to
 * half is left out. */
export const BACKOFF_MS = 50;
/** The longest such pause. */
export const BACKOFF_MAX_MS = 1000;
/** The attempts at a quick-join whose seat is gone by the time of the hello. */
export const QUICK_JOINS_MAX = 5;
/** The wait for the host to close the socket after `leave`. */
export const LEAVE_MS = 3000;
/** Silences and pauses are counted in steps of at most this, so that a stall of the client's own is
 * not blamed on the host. */
export const CHECK_MS = 250;
/** A host that sends nothing for longer is left. */
export const SILENCE_MS = 1000;
/** The same, once the connection's lane has been up. A lane is back from a blackout of 1 s by then,
 * which TCP is not. */
export const LANE_SILENCE_MS = 1500;
/** Neither limit is less than this many ticks. */
export const SILENCE_TICKS = 3;
/** A host that stays `paused` for longer, with no seat `waiting`, is left if another is known. */
export const PAUSED_MS = 3000;
/** About how often a client that needs the round trip pings. */
export const PING_MS = 1000;
/** The round trip is the least of so many. */
export const PONGS_KEPT = 8;
/** More requests wait their turn, so that a burst is not taken for a flood. */
export const REQUESTS_IN_FLIGHT_MAX = 8;
/** How often an end polls. */
export const LANE_POLL_MS = 50;
/** A poll flushes only if nothing else has for this long. */
export const LANE_QUIET_MS = 75;
/** An end that is up sends a packet at least this often. */
export const LANE_KEEP_ALIVE_MS = 150;
/** It goes down after this long without a datagram, or without an ack while chunks are out. */
export const LANE_FALL_BACK_MS = 750;
/** It also goes down if one chunk takes this long, as where only short datagrams pass. */
export const LANE_STUCK_MS = 2000;
/** A lane that fails sooner than this, three times running, waits before it is tried again. */
export const LANE_STEADY_MS = 5000;
/** That wait doubles from 1 s up to this. */
export const LANE_RETRY_MAX_MS = 32000;
/** The least time between a client's probes, so that every second poll sends one. */
export const LANE_PROBE_MS = 90;
/** After so many, probes are slow. */
export const LANE_QUICK_PROBES = 30;
/** The time between slow probes. */
export const LANE_SLOW_PROBE_MS = 2000;
/** A chunk is lost once one that was sent this much later is acknowledged. */
export const LANE_REORDER_MS = 30;
/** A chunk of up to this size, such as an input, is small. */
export const LANE_SMALL_BYTES = 128;
/** A client's repeats of a small chunk. In effect it is in every datagram until its ack. */
export const LANE_SMALL_REPEATS = 16;
/** The most datagrams in one flush. */
export const LANE_DATAGRAMS_MAX = 12;
/** The delay is sized by the frames of this long. */
export const JITTER_WINDOW_MS = 3000;
/** This share of them may come too late to be drawn on time. */
export const LATE_SHARE = 0.05;
/** A frame that is later than the median by more was stalled. To wait for it would add lag. */
export const JITTER_MAX_MS = 50;
/** The share that may be late on a connection that stalls. */
export const STALLED_LATE_SHARE = 0.25;
/** The screen's clock runs at most this much fast or slow. */
export const CLOCK_EASING = 0.1;
/** If it is further off than this, it jumps. */
export const CLOCK_JUMP_MS = 250;
/** For how long bodies move on past the latest frame. */
export const EXTRAPOLATION_MS = 150;
/** In this time a body that was extrapolated returns to its real path. */
export const BLEND_MS = 150;
/** What moves faster than this was put somewhere else, whether or not an event says so. */
export const TELEPORT_MPS = 60;
/** A game that has not drawn for this long is taken to show the latest frame. */
export const LOOK_FRESH_MS = 250;
