"""Recordings for tests, and ways to spoil them."""

import zlib

import msgpack

from hordehost_server.recording import container
from hordehost_tools.replay.offline import recorded
from hordehost_tools.sim import Sim
from tests.rig.simulation import busy_scenario


def record_match(path, ticks=500, seed=1, compiled=None):
    """Record two bots. Returns the state table after each tick, by tick."""
    sim, tables = Sim(compiled or busy_scenario(), seed, players=2), {}
    with recorded(sim, path) as step:
        for _ in range(ticks):
            step()
            tables[sim.match.tick] = sim.match.world.table.copy()
    return tables


def encoded(**fields):
    return container.MARKER + zlib.compress(msgpack.packb(fields))


def rewrite(path, kind, change):
    """Have `change` alter each record of one type."""
    parts = []
    for packed in path.read_bytes().split(container.MARKER)[1:]:
        record = msgpack.unpackb(zlib.decompress(packed))
        if record["type"] == kind:
            change(record)
        parts.append(encoded(**record))
    path.write_bytes(b"".join(parts))


def change_commands(path, tick, change):
    """`change` takes that tick's rows of seat, code and fields, and returns others."""

    def in_segment(record):
        segment = after_tick, _, ticks, *_ = msgpack.unpackb(record["scene"])
        if after_tick < tick <= after_tick + len(ticks):
            entry = ticks[tick - after_tick - 1]
            entry[1] = msgpack.packb(change(msgpack.unpackb(entry[1])))
        record["scene"] = msgpack.packb(segment)

    rewrite(path, "scene", in_segment)


def change_scenario(path, change):
    def in_scenario(record):
        stored = msgpack.unpackb(record["stage"])
        change(stored["scenario"])
        record["stage"] = msgpack.packb(stored)

    rewrite(path, "stage", in_scenario)
