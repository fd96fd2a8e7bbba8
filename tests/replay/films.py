"""Recordings for tests, and ways to spoil them."""

import msgpack

from hordehost_server.recording import records
from hordehost_tools.replay.offline import recorded
from hordehost_tools.sim import Sim
from tests.rig.simulation import busy_stage


def film(path, ticks=500, seed=1, stage=None):
    """Record two bots. Returns the state table after each tick, by tick."""
    sim, tables = Sim(stage or busy_stage(), seed, players=2), {}
    with recorded(sim, path) as step:
        for _ in range(ticks):
            step()
            tables[sim.match.tick] = sim.match.world.table.copy()
    return tables


def rewrite(path, kind, change):
    """Have `change` alter each record of one type."""
    parts = []
    for record, _ in records.scan(path.read_bytes()):
        if record["type"] == kind:
            change(record)
        parts.append(records.encode(record.pop("type"), **record))
    path.write_bytes(b"".join(parts))


def change_commands(path, tick, change):
    """`change` takes that tick's rows of seat, code and fields, and returns others."""

    def in_scene(record):
        scene = after_tick, _, ticks, _ = msgpack.unpackb(record["scene"])
        if after_tick < tick <= after_tick + len(ticks):
            entry = ticks[tick - after_tick - 1]
            entry[1] = msgpack.packb(change(msgpack.unpackb(entry[1])))
        record["scene"] = msgpack.packb(scene)

    rewrite(path, "scene", in_scene)


def change_scenario(path, change):
    def in_stage(record):
        stage = msgpack.unpackb(record["stage"])
        change(stage["scenario"])
        record["stage"] = msgpack.packb(stage)

    rewrite(path, "stage", in_stage)
