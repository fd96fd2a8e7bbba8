"""What clients hear and draw of what the rules do."""

import asyncio
import json
from itertools import takewhile

import pytest

from hordehost_client import Client
from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.messages import Frame, Hello
from hordehost_protocol.replication.interpolation import Interpolator
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from tests.match.game import compile_scenario
from tests.rig.simulation import simulate
from tests.server.test_room import Peer
from tests.server.test_room import play as play_room

GREETER = """
rules.on_start(lambda game: game.emit("opened"))

@rules.on_join
def greet(game, player):
    game.emit(f"hello {player.name}")
    game.spawner().spawn("grunt", (30, 0, 30))
"""


@pytest.fixture
def greeter(rules_file):
    return compile_scenario(rules=rules_file(GREETER), directors=[{"type": "rules"}])


class JsonPeer(Peer):
    json = True

    def send(self, data):
        self.messages.append(json.loads(data))


def greetings(peer):
    """Those before the snapshot, which must take up the stream where they leave it."""
    frames = [*takewhile(lambda message: message["type"] == "frame", peer.messages[1:])]
    events = [event for frame in frames for event in frame["events"]]
    last_seq = peer.messages[1 + len(frames)]["seq"]
    assert [each["seq"] for each in events] == [*range(last_seq + 1 - len(events), last_seq + 1)]
    return [event["name"] for event in events if event["event"] == "custom"]


def test_a_joiner_gets_what_its_join_emits_even_if_its_first_welcome_is_lost_with_the_host(greeter):
    identity = RoomIdentity("r", "id")
    room = Room(identity, RoomState(Match(greeter, 1)))
    ann, bo, bo_again, ann_again = (JsonPeer() for _ in range(4))
    for peer, hello in ((ann, Hello("Ann")), (bo, Hello("Bo", nonce="b" * 16))):
        room.admit(peer, hello)
        play_room(room, 3)

    room = Room(identity, RoomState.restore(greeter, room.state.checkpoint()))
    room.admit(bo_again, Hello("Bo", nonce="b" * 16))
    room.admit(ann_again, Hello(token=ann.messages[0]["token"]))
    play_room(room, 2)

    heard = [greetings(peer) for peer in (ann, bo, bo_again, ann_again)]
    assert heard == [["opened", "hello Ann"], ["hello Bo"], ["hello Bo"], []]


def test_the_client_hears_its_greeting_once_however_late_it_listens(greeter):
    async def main(world):
        host = await world.host("a", [greeter])
        early, late, by_name = [], [], []
        client = Client(host.url, "r", name="Ann")
        client.on("*", lambda event: early.append((event["seq"], len(client.replica.enemies))))
        client.on("spawned", by_name.append)
        async with client:
            client.on("custom", lambda event: late.append(event["name"]))
            await asyncio.sleep(1)

            assert (late, by_name) == (["opened", "hello Ann"], [])
            assert early == [(seq, 1) for seq in range(1, client.replica.seq + 1)]
            assert list(client.replica.spawns) == [1]

    simulate(main)


class Screen:
    """A client's replica and interpolator, fed by a match."""

    def __init__(self, game):
        self._game, self._view = game, RoomState(game.match).new_view()
        self._replica = replica = Replica(game.match.compiled.public)
        self._view.advance(game.match.result())
        self.interpolator = Interpolator(replica.seats, replica.tick_rate, replica.names)
        self._show(self._view.snapshot(json=False))

    def _show(self, data):
        replica, message = self._replica, decode_host(data)
        (replica.advance if isinstance(message, Frame) else replica.load)(message)
        self.interpolator.add(replica.tick, replica.table, replica.teleports)

    def half_way(self, as_snapshot=False):
        """Take the latest tick. Gives the x of seat 0 before it, half-way, and after it."""
        match = self._game.match
        frame = self._view.advance(match.result())
        self._show(self._view.snapshot(json=False) if as_snapshot else frame)
        ticks = match.tick - 1, match.tick - 0.5, match.tick
        return [self.interpolator.players(tick)[0]["position"][0] for tick in ticks]


MOVER = """
@rules.on_message
def hop(game, player, x: float):
    player.teleport((x, 0, 0))

@rules.on_message
def die(game, player):
    player.damage(1000)
"""


@pytest.mark.parametrize("as_snapshot", [False, True])
def test_a_short_teleport_is_not_drawn_on_its_way_but_a_step_is(play, as_snapshot):
    screen = Screen(game := play(MOVER))

    game.ask("hop", seat=0, x=0.5)
    assert screen.half_way(as_snapshot) == [0, 0, 0.5]
    game.step(game.input(x=1))
    before, between, after = screen.half_way(as_snapshot)
    assert before < between < after


def test_neither_is_a_respawn_nor_the_next_player_in_a_seat(play):
    game = play(MOVER, players={"respawn": 0.2})
    game.ask("hop", seat=0, x=1)
    game.ask("die", seat=0)
    screen, drawn = Screen(game), []

    for _ in range(6):
        game.step()
        drawn += screen.half_way()
    game.ask("hop", seat=0, x=1)
    screen.half_way()
    game.step((0, Leave()), (0, Join("Next", "key")))

    assert (set(drawn), screen.half_way()) == ({0, 1}, [1, 1, 0])


@pytest.mark.parametrize(("enemy_id", "x_cm", "drawn_x"), [(1, 100, 0.5), (1, 900, 0), (2, 100, 0)])
def test_an_enemy_is_not_drawn_toward_a_far_place_or_the_next_in_its_slot(
    play, enemy_id, x_cm, drawn_x
):
    interpolator, table = Interpolator(0, 20, play("").match.compiled.names), state.empty_table(1)
    for tick, row in enumerate([(1, 0), (enemy_id, x_cm)]):
        table[0, [state.ID, state.X]] = row
        interpolator.add(tick, table, {})

    assert interpolator.enemies(0.5)[1]["position"][0] == drawn_x
