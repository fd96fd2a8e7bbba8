"""The host's quick way of writing enemies gives what the protocol's plain way does."""

import json

import numpy as np
import pytest
from numpy.lib.recfunctions import unstructured_to_structured

from hordehost_protocol.codecs import RoomContext, encode_host, encode_host_json
from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.messages import Frame, Snapshot
from hordehost_protocol.wire import state, units
from hordehost_server.replication.bulk_encoding import as_json, packed_snapshot
from hordehost_world.sim.records import SPAWN

ROOM = RoomContext(units.Names(['a "b"', "ü\\\n", *map(str, range(300))]), seats=2, tick_rate=20)
STEPS = [0, *(2**bits for bits in (5, 7, 8, 15, 16)), *(10**digits for digits in range(10))]
EDGES = [sign * step + near for step in STEPS for sign in (1, -1) for near in (-1, 0, 1)]
EDGES += [2**31 - 1, -(2**31)]


def random_room(rows):
    rng = np.random.default_rng(rows)
    spawns = unstructured_to_structured(rng.choice(EDGES, (rows, 24)), SPAWN)
    limits = {units.NAME: len(ROOM.names.words), units.MODIFIER_BITS: 16}
    for field, unit in EVENTS.by_type[Spawned].units.items():
        if unit in limits:
            spawns[field] = rng.integers(limits[unit], size=rows)
    table = rng.choice(EDGES, (ROOM.seats + rows, state.COLUMNS)).astype(np.int32)
    table[:, state.KIND] = rng.integers(len(ROOM.names.words), size=len(table))
    table[:, state.FACING] = rng.integers(state.FACING_STEPS, size=len(table))
    table[:, state.STATE] = rng.integers(len(state.ENEMY_STATES), size=len(table))
    table[: ROOM.seats, state.STATE] = state.PLAYER_ALIVE
    return table, spawns


@pytest.mark.parametrize("rows", [0, 1, 500])
def test_a_snapshot_is_the_same_in_both_formats(rows):
    table, spawns = random_room(rows)
    bare = Snapshot(7, 9, 3, [5, 70_000], [], (), state.pack_table(table))
    whole = bare._replace(spawns=spawns.tolist())

    assert packed_snapshot(bare, spawns) == encode_host(whole)
    plain = encode_host_json(whole, ROOM, table)
    assert json.loads(as_json(bare, ROOM, table, spawns)) == json.loads(plain)


@pytest.mark.parametrize("cells", [b"", None])
def test_a_frame_is_the_same_with_state_and_without(cells):
    table, frame = random_room(500)[0], Frame(7, 9, [(1, 5)], [1, 2], cells, cells)

    assert json.loads(as_json(frame, ROOM, table)) == json.loads(
        encode_host_json(frame, ROOM, table)
    )


def test_a_code_that_stands_for_nothing_is_not_looked_up():
    table, _ = random_room(1)
    table[-1, [state.ID, state.KIND]] = 1, len(ROOM.names.words)

    with pytest.raises(AssertionError, match="stands for nothing"):
        as_json(Frame(7, 9, [], [], b"", b""), ROOM, table)
