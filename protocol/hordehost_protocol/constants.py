"""The times and limits that every client keeps to.

`make docs` writes the JavaScript and C# clients' copies, and docs/client-constants.md.
"""

# Connecting

CONNECT_S = 10.0
"""By default, a first join is given up after this long."""
RECONNECT_S = 300.0
"""By default, a room that was lost is looked for this long."""
OPEN_S = 2.0
"""A websocket is given at least this long to open."""
ANSWER_S = 12.0
"""The wait for the answer to a hello. A host may hold one for 10 s while it takes the room over."""
REDIRECTS_MAX = 8
"""So many redirects in a row are followed. One more ends the attempt."""
BACKOFF_S = 0.05
"""The pause after a round of failed attempts. It doubles each round, and a random part of up to
half is left out."""
BACKOFF_MAX_S = 1.0
"""The longest such pause."""
QUICK_JOINS_MAX = 5
"""The attempts at a quick-join whose seat is gone by the time of the hello."""
LEAVE_S = 3.0
"""The wait for the host to close the socket after `leave`."""

# Watching the host

CHECK_S = 0.25
"""Silences and pauses are counted in steps of at most this, so that a stall of the client's own is
not blamed on the host."""
SILENCE_S = 1.0
"""A host that sends nothing for longer is left."""
LANE_SILENCE_S = 1.5
"""The same, once the connection's lane has been up. A lane is back from a blackout of 1 s by then,
which TCP is not."""
SILENCE_TICKS = 3
"""Neither limit is less than this many ticks."""
PAUSED_S = 3.0
"""A host that stays `paused` for longer, with no seat `waiting`, is left if another is known."""
PING_S = 1.0
"""About how often a client that needs the round trip pings."""
PONGS_KEPT = 8
"""The round trip is the least of so many."""
REQUESTS_IN_FLIGHT_MAX = 8
"""More requests wait their turn, so that a burst is not taken for a flood."""

# The lane

LANE_POLL_S = 0.05
"""How often an end polls."""
LANE_QUIET_S = 0.075
"""A poll flushes only if nothing else has for this long."""
LANE_KEEP_ALIVE_S = 0.15
"""An end that is up sends a packet at least this often."""
LANE_FALL_BACK_S = 0.75
"""It goes down after this long without a datagram, or without an ack while chunks are out."""
LANE_STUCK_S = 2.0
"""It also goes down if one chunk takes this long, as where only short datagrams pass."""
LANE_STEADY_S = 5.0
"""A lane that fails sooner than this, three times running, waits before it is tried again."""
LANE_RETRY_MAX_S = 32.0
"""That wait doubles from 1 s up to this."""
LANE_PROBE_S = 0.09
"""The least time between a client's probes, so that every second poll sends one."""
LANE_QUICK_PROBES = 30
"""After so many, probes are slow."""
LANE_SLOW_PROBE_S = 2.0
"""The time between slow probes."""
LANE_REORDER_S = 0.03
"""A chunk is lost once one that was sent this much later is acknowledged."""
LANE_SMALL_BYTES = 128
"""A chunk of up to this size, such as an input, is small."""
LANE_SMALL_REPEATS = 16
"""A client's repeats of a small chunk. In effect it is in every datagram until its ack."""
LANE_DATAGRAMS_MAX = 12
"""The most datagrams in one flush."""

# Drawing

JITTER_WINDOW_S = 3.0
"""The delay is sized by the frames of this long."""
LATE_SHARE = 0.05
"""This share of them may come too late to be drawn on time."""
JITTER_MAX_S = 0.05
"""A frame that is later than the median by more was stalled. To wait for it would add lag."""
STALLED_LATE_SHARE = 0.25
"""The share that may be late on a connection that stalls."""
CLOCK_EASING = 0.1
"""The screen's clock runs at most this much fast or slow."""
CLOCK_JUMP_S = 0.25
"""If it is further off than this, it jumps."""
EXTRAPOLATION_S = 0.15
"""For how long bodies move on past the latest frame."""
BLEND_S = 0.15
"""In this time a body that was extrapolated returns to its real path."""
TELEPORT_MPS = 60.0
"""What moves faster than this was put somewhere else, whether or not an event says so."""
LOOK_FRESH_S = 0.25
"""A game that has not drawn for this long is taken to show the latest frame."""
