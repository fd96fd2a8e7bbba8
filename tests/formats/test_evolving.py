"""Loading what an earlier or a later release would have stored."""

import asyncio
from typing import NamedTuple

import lz4.frame
import numpy as np
import pytest

from hordehost_client import RefusedError
from hordehost_director.match import Match
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import Format, FormatError
from hordehost_protocol.stored.arrays import columns_of, pack_array, unpack_array
from hordehost_protocol.stored.migrations import convert, drop, rename
from hordehost_protocol.wire.rows import RowType
from hordehost_protocol.wire.units import Hundredths, Names
from hordehost_server.cluster.records import CHECKPOINTS, ROOMS, HostRecord, Ownership
from hordehost_tools.sim import Sim
from tests.rig.simulation import busy_scenario, simulated
from tests.server.stories import party

OLD = np.array([(1, 0.5, (7, 8)), (2, 1.5, (9, 10))], [("a", "i2"), ("b", "f4"), ("c", "i4", 2)])


def loaded(*fields, steps=(), **defaults):
    stored = unpack(pack({"format": 1, "rows": pack_array(OLD)}))
    rows = Format("it", steps).upgrade(stored)["rows"]
    return unpack_array(rows, np.zeros(0, np.dtype(list(fields), metadata=defaults)))


def test_an_array_loads_by_name_and_a_new_field_takes_its_default():
    rows = loaded(("new", "i1"), ("c", "i4", 2), ("goal", "i4"), ("b", "f8"), ("a", "i8"), goal=-1)

    assert rows[["new", "goal", "b", "a"]].tolist() == [(0, -1, 0.5, 1), (0, -1, 1.5, 2)]
    assert rows["c"].tolist() == [[7, 8], [9, 10]]


def test_a_migration_renames_reshapes_and_drops_an_arrays_fields():
    steps = [rename("rows", a="id"), convert("rows.c", lambda c: c[:, 1]), drop("rows", "b")]

    assert loaded(("id", "i2"), ("c", "i4"), steps=steps).tolist() == [(1, 8), (2, 10)]


@pytest.mark.parametrize(
    "fields",
    [
        [("a", "i2"), ("c", "i4", 2)],
        [("a", "i1"), ("b", "f4"), ("c", "i4", 2)],
        [("a", "i2"), ("b", "f4"), ("c", "i4", 3)],
    ],
    ids=["unknown", "narrower", "reshaped"],
)
def test_an_array_that_cannot_be_held_whole_is_refused(fields):
    with pytest.raises(FormatError, match="this"):
        loaded(*fields)


def test_each_format_goes_through_the_migrations_after_it_and_a_later_one_is_refused():
    evolving = Format("it", [rename("items.*", a="b")], [convert("items.*.b", lambda n: 10 * n)])

    def upgraded(number, name):
        return evolving.upgrade({"format": number, "items": [{name: 1}, None]})

    assert upgraded(1, "a") == upgraded(2, "b") == {"items": [{"b": 10}, None]}
    assert upgraded(3, "b") == {"items": [{"b": 1}, None]}
    with pytest.raises(FormatError, match="has format 4; this release reads up to 3"):
        upgraded(4, "b")


@pytest.fixture(scope="module")
def match():
    sim = Sim(busy_scenario(), 1, players=3)
    for _ in range(200):
        sim.step()
    return sim.match


def repacked(columns):
    rows = np.zeros(len(columns["x_m"]), [(n, c.dtype, c.shape[1:]) for n, c in columns.items()])
    for name, column in columns.items():
        rows[name] = column
    return pack_array(rows)


def test_a_match_that_was_stored_before_some_fields_existed_takes_their_defaults(match):
    fields = unpack(match.checkpoint())
    players = columns_of(fields["world"]["players"])
    assert players.pop("shots").any()
    fields["world"]["players"] = repacked(players)
    del fields["party"]["state"]["watchable"], fields["pipeline"]["party_away"]

    older = Match.restore(match.compiled, pack(fields))

    assert older.world.players.stats(0) == match.world.players.stats(0)._replace(shots=0)
    assert older.party.state == match.party.state and older.pipeline.party_away is False
    assert older.step().tick == match.tick + 1


LATER = {
    "part": lambda fields: fields["world"].update(later=1),
    "state": lambda fields: fields["party"]["state"]["seats"][0].update(later=1),
    "array": lambda fields: fields["world"].update(
        players=repacked((old := columns_of(fields["world"]["players"])) | {"later": old["x_m"]})
    ),
}


@pytest.mark.parametrize("where", LATER)
def test_a_match_with_a_field_of_a_later_release_is_refused(match, where):
    LATER[where](fields := unpack(match.checkpoint()))

    with pytest.raises(FormatError, match="later was stored by a later release"):
        Match.restore(match.compiled, pack(fields))


@simulated
async def test_a_host_leaves_whole_a_room_that_a_later_release_parked(world):
    await party(world, "r", first := await world.host("a"))
    await first.stop()
    entries, key = world.store.entries, (CHECKPOINTS, "r")
    outer = unpack(entries[key][0])
    room = unpack(lz4.frame.decompress(outer["lz4"]))
    LATER["array"](fields := unpack(room["match"]))
    outer["lz4"] = lz4.frame.compress(pack(room | {"match": pack(fields)}))
    entries[key] = pack(outer), entries[key][1]
    parked = entries[key], entries[ROOMS, "r"]

    older = await world.host("b")
    await asyncio.sleep(400)

    with pytest.raises(RefusedError, match="later was stored by a later release"):
        await world.player("r", older, connect_timeout=1)
    assert (entries[key], entries[ROOMS, "r"]) == parked


@pytest.mark.parametrize(
    ("record", "as_in_0_1_0"),
    [
        (
            Ownership("id", 1, None, "arena", "hash", "build", "next"),
            {"stage": "hash", "heir": "next"},
        ),
        (
            HostRecord("id", "a", "ws://a", "build", ["port"], scenario_hashes=["hash"]),
            {"door": ["port"], "stages": ["hash"]},
        ),
    ],
)
def test_hosts_of_any_release_read_each_others_records(record, as_in_0_1_0):
    fields = unpack(record.to_bytes())

    assert fields.items() >= (as_in_0_1_0 | {"format": 1}).items()
    assert record.from_bytes(pack(fields | {"later": 1})) == record


def test_an_event_from_before_a_field_was_appended_takes_its_default():
    class Later(NamedTuple):
        id: int
        seconds: Hundredths = 50

    row_type = RowType(0, Later)

    assert row_type.to_named([7], Names()) == {"id": 7, "seconds": 0.5}
