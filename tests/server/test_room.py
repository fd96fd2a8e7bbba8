"""A room's tick, stepped by hand."""

import json
from types import SimpleNamespace

import lz4.frame
import msgpack
import pytest

from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.messages import Frame, Hello, Ping, Snapshot, Welcome
from hordehost_protocol.replication.replica import Replica
from hordehost_server.replication import history, replicator
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from tests.rig.processes import python
from tests.rig.simulation import busy_scenario


class Peer:
    json = congested = closed = wants_view = False
    ticket = None

    def __init__(self):
        self.messages = []

    def send(self, data):
        self.messages.append(decode_host(data))

    def close(self, last_message):
        self.closed = True

    def replica(self):
        """With the numbers of the events that it was sent."""
        replica, numbers = Replica(self.messages[0].scenario), []
        for message in self.messages:
            if isinstance(message, Snapshot):
                replica.load(message)
            elif isinstance(message, Frame):
                numbers += [event["seq"] for event in replica.advance(message)]
        return replica, numbers


def room_of(*peers):
    room = Room(RoomIdentity("r", "id"), RoomState(Match(busy_scenario(), seed=1)))
    for peer in peers:
        room.admit(peer, Hello())
    return room


def play(room, ticks):
    for _ in range(ticks):
        room.step()
        room.encode()
        room.flush()


def test_nothing_leaves_before_the_flush_and_nothing_at_all_if_the_room_is_lost_first():
    room = room_of(peer := Peer())

    room.step()
    room.encode()
    room.disconnect_all(None)
    room.flush()

    assert (peer.messages, peer.closed) == ([], True)


def test_a_player_who_joins_while_a_tick_is_being_committed_waits_for_the_next():
    room = room_of(Peer())
    room.step()
    room.encode()

    room.admit(late := Peer(), Hello())
    room.flush()
    assert late.messages == []
    play(room, 1)

    assert [type(message) for message in late.messages[:2]] == [Welcome, Snapshot]


def test_a_slow_client_skips_state_but_no_event_and_then_gets_a_snapshot():
    room = room_of(slow := Peer(), quick := Peer())
    play(room, 20)
    before = len(slow.messages)

    slow.congested = True
    play(room, 100)
    assert {message.cells for message in slow.messages[before:]} == {None}
    slow.congested = False
    play(room, 5)

    (mine, my_numbers), (theirs, their_numbers) = slow.replica(), quick.replica()
    assert my_numbers == their_numbers != []
    assert mine.enemies == theirs.enemies != {}


def test_a_returning_player_is_told_how_many_events_are_no_longer_held(monkeypatch):
    monkeypatch.setattr(history, "BYTES_MAX", 200)
    monkeypatch.setattr(history, "PAGE_BYTES", 50)
    room = room_of(gone := Peer(), Peer())
    play(room, 1)
    welcome, seq = gone.messages[0], room.match.seq
    gone.on_close()
    play(room, 100)
    room.state.checkpoint()

    room.admit(back := Peer(), Hello(token=welcome.token, seq=seq))
    play(room, 1)

    lost = back.messages[0].lost
    assert lost > 0
    assert back.replica()[1] == list(range(seq + lost + 1, room.match.seq + 1))


@pytest.mark.parametrize("as_json", [False, True])
def test_a_long_backlog_comes_over_several_ticks_and_before_all_else(monkeypatch, as_json):
    monkeypatch.setattr(replicator, "JSON_BACKLOG_BYTES" if as_json else "BACKLOG_BYTES", 100)
    room = room_of(Peer(), leaver := Peer())
    play(room, 1)
    seq = room.match.seq
    leaver.on_close()
    play(room, 100)
    sent = []
    back = SimpleNamespace(json=as_json, congested=False, ticket=None, send=sent.append)
    back.wants_view = False
    room.admit(back, Hello(token=leaver.messages[0].token, seq=seq))
    back.on_message(Ping(1))

    play(room, 1)
    at_first = len(sent)
    play(room, 100)

    told = [json.loads(data) if as_json else named(decode_host(data)) for data in sent]
    kinds = [message["type"] for message in told]
    missed = told[1 : kinds.index("snapshot")]
    assert at_first < len(missed) and {frame["type"] for frame in missed} == {"frame"}
    assert told[0]["lost"] == 0 and "pong" in kinds
    for frame in (message for message in told if message["type"] == "frame"):
        seq += len(frame["events"])
        assert frame["seq"] == seq
    assert seq == room.match.seq


def named(message):
    return {"type": type(message).__name__.lower(), **message._asdict()}


def test_a_checkpoint_holds_no_resume_token():
    room = room_of(peer := Peer())
    play(room, 1)

    stored = lz4.frame.decompress(msgpack.unpackb(room.state.checkpoint())["lz4"])
    assert peer.messages[0].token.encode() not in stored


LATE_KERNELS = """
from hordehost_director.match import Match
from hordehost_director.loading.loader import load_compiled
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_protocol.commands import Input, Join
from hordehost_server.process import warmup
from hordehost_world.jit.backend import KERNELS
from tests.mixed.game import compile_mixed, play_with_restores

def compiled():
    return {(kernel.__name__, str(types)) for kernel in KERNELS for types in kernel.signatures}

scenarios = [load_compiled(name, ["players.weapon.auto_aim=true"]) for name in builtin_scenarios()]
warmup.warm_up()
before = compiled()
for scenario in scenarios:
    match = Match(scenario, 1)
    match.step([(0, Join("", ""))])
    for tick in range(1, 3000):
        match.step([(0, Input(tick, fire=True))])
    Match.restore(scenario, match.checkpoint()).step()
list(play_with_restores(compile_mixed(), seed=1, ticks=300))
print(len(before), sorted(name for name, _ in compiled() - before))
"""


async def test_no_kernel_is_left_to_be_compiled_during_play():
    ready, late = (await python(LATE_KERNELS)).split(" ", 1)

    assert (int(ready) > 3, late) == (True, "[]\n")
