"""A host's figures in Prometheus's format. All the work is done when they are asked for."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, ProcessCollector, core, generate_latest
from prometheus_client.core import Metric
from prometheus_client.utils import floatToGoString

from hordehost_protocol.replication.sync import PROBLEMS
from hordehost_server.process.host import Host
from hordehost_server.telemetry.counters import BOUNDS_S, COUNTERS, Durations

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
_VERSION = version("hordehost")
_WATCHED = ("at_capacity", "bad_ticket", "quarantined", "store_down", "too_many_connections")
_PROCESS = ProcessCollector(registry=None)


class MetricsSnapshot:
    """It is taken on the host's loop, and may be rendered on another thread."""

    def __init__(self, host: Host) -> None:
        self._metrics = [*_gauges(host), *_counters(), *_histograms()]

    def collect(self) -> Iterable[Metric]:
        return [*self._metrics, *_PROCESS.collect()]

    def render(self) -> bytes:
        return generate_latest(self)


def _gauges(host: Host) -> Iterator[Metric]:
    yield _gauge("ready", "1 while /readyz says so.", host.why_not_ready() is None)
    yield _gauge("max_rooms", "The most rooms that it takes.", host.settings.max_rooms)
    yield _gauge("connections", "Open websockets.", len(host.gateway.sockets))
    lanes = host.gateway.lanes
    yield _gauge("lanes", "Connections that are sent datagrams.", lanes.up_count if lanes else 0)
    if not (session := host.session):
        return
    rooms, me = [owned.room for owned in session.rooms], session.me
    yield _gauge("rooms", "Rooms that it holds.", len(rooms))
    yield _gauge("players", "Connected players.", sum(room.connected for room in rooms))
    yield _gauge("spectators", "Connected spectators.", sum(room.watching for room in rooms))
    yield _gauge("enemies", "Enemies in play.", sum(len(r.match.world.enemies.ids) for r in rooms))
    yield _gauge("load", "The share of a core that its loop uses.", me.load)
    yield _gauge("running_late", "1 while late ticks keep it from opening rooms.", me.late)
    yield _gauge("heavy_rooms", "Those that get only spare time.", len(session.ticker.phases.heavy))
    yield _gauge("draining", "1 while it gives its rooms away.", me.draining)
    yield _gauge("hosts", "Live hosts that it sees, with itself.", len(session.membership.alive))
    yield _gauge("webhooks_pending", "Not yet delivered.", len(session.outbox.pending))
    build = core.GaugeMetricFamily("hordehost_build_info", "Always 1.", labels=["version", "build"])
    build.add_metric([_VERSION, me.build], 1)
    yield build


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return core.GaugeMetricFamily(f"hordehost_{name}", meaning, float(value))


def _counters() -> Iterator[Metric]:
    for name, meaning in {
        "room_ticks": "Ticks sent, for all rooms.",
        "late_room_ticks": "Those sent more than 10 ms after their time.",
        "heavy_room_ticks": "The part of all ticks that was heavy rooms'.",
        "late_heavy_room_ticks": "The part of the late ticks that was heavy rooms'.",
        "sent_bytes": "In the messages of rooms' ticks.",
        "received_bytes": "In clients' messages.",
        "lane_fallbacks": "Times that a connection went from datagrams back to its websocket.",
        "dropped_datagrams": "Forged, replayed, of a wrong size, or for no lane.",
        "store_errors": "Writes that failed and were tried again.",
        "room_failures": "Exceptions in a room's tick.",
        "evictions": "Times that other hosts took it for dead.",
    }.items():
        yield core.CounterMetricFamily(f"hordehost_{name}", meaning, getattr(COUNTERS, name))
    moves, outcomes = ("handoff", "recovery"), ("delivered", "failed", "dropped")
    yield _counts("refusals", "Clients turned away.", "code", _WATCHED)
    yield _counts("sync_problems", "Found in clients' views.", "kind", PROBLEMS)
    yield _counts("migrations", "Rooms gained from other hosts.", "kind", moves)
    yield _counts("webhooks", "Attempts to post.", "outcome", outcomes)


def _counts(name: str, meaning: str, label: str, known: Iterable[str]) -> Metric:
    """The `known` values start at 0, since a series' first sample shows no increase."""
    family = core.CounterMetricFamily(f"hordehost_{name}", meaning, labels=[label])
    counts = getattr(COUNTERS, name)
    for value in sorted({*known, *counts}):
        family.add_metric([value], counts[value])
    return family


def _histograms() -> Iterator[Metric]:
    yield _histogram("tick", "To step, commit and send one batch of rooms.", COUNTERS.ticks)
    yield _histogram("store_commit", "For the store to take one batch.", COUNTERS.commits)
    yield _histogram("migration_pause", "That a gained room had no host.", COUNTERS.pauses)


def _histogram(name: str, meaning: str, spans: Durations) -> Metric:
    buckets = list(zip(map(floatToGoString, BOUNDS_S), accumulate(spans.counts), strict=True))
    return core.HistogramMetricFamily(f"hordehost_{name}_seconds", meaning, buckets, spans.total_s)
