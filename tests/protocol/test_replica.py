from hordehost_protocol.events import EVENTS
from hordehost_protocol.messages import Frame, Snapshot
from hordehost_protocol.replication.replica import Replica

SCENARIO = {"seats": 2, "tick_rate": 20, "names": ["fire"], "sync": {"grace": 1}}


def row(name, *fields):
    return EVENTS.by_name[name].code, *fields


def test_a_slow_or_burn_lasts_until_its_tick_or_a_snapshot_that_lacks_it():
    replica = Replica(SCENARIO)
    replica.load(Snapshot(1, 0, 7, [0, 0], [row("slowed", 7, 50, 3)], [], b""))

    replica.advance(Frame(2, 1, [row("burning", 7, 0, 9)]))
    assert (replica.slows[7]["share"], replica.burns[7]["damage_type"]) == (0.5, "fire")
    replica.advance(Frame(3, 1, []))
    assert (replica.slows, list(replica.burns)) == ({}, [7])
    replica.load(Snapshot(4, 1, 7, [0, 0], [], [], b""))
    assert replica.burns == {}


def test_a_stand_in_is_a_bot():
    replica = Replica(SCENARIO)

    replica.advance(Frame(1, 1, [row("bots_changed", [], [1], [])]))

    assert [replica.is_bot(seat) for seat in (0, 1)] == [False, True]
