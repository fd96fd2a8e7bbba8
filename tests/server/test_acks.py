"""In msgpack, acks travel as changes. Every client must still end up with the host's."""

import json
from random import Random

import pytest

from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import Input, Leave
from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import Frame, Hello, Snapshot, Welcome
from hordehost_protocol.replication.replica import Replica
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from tests.rig.simulation import busy_scenario
from tests.server.test_room import Peer, play, room_of

SCENARIO = busy_scenario("players.seats=4")


class Follower:
    """Keeps the acks that it was last told, as a client does."""

    congested = closed = wants_view = False
    ticket = token = acks = None

    def __init__(self, as_json, spectate=False):
        self.json, self.spectate = as_json, spectate
        self.replica, self.sent, self.least_change = Replica(SCENARIO.public), 0, 0

    def join(self, room):
        self.acks = None
        room.admit(self, Hello(token=self.token, spectate=self.spectate))

    def close(self, last_message):
        self.closed = True

    def send(self, data):
        if self.json:
            message = json.loads(data)
            self.token, self.acks = message.get("token", self.token), message.get("acks", self.acks)
            return
        match message := decode_host(data):
            case Welcome():
                self.token = message.token
            case Snapshot():
                self.replica.load(message)
                self.acks = self.replica.acks
            case Frame():
                self.replica.advance(message)
                self.acks = message.acks if message.cells is None else self.replica.acks
                self.least_change = min([self.least_change, *message.acks])


def act(random, room, player):
    if random.random() < 0.05:
        player.congested = not player.congested
    if random.random() < 0.02:
        player.on_close()
        player.join(room)
    for _ in range(random.choice([0, 1, 1, 3])):
        player.sent += random.choice([1, 1, 1, 70_000])
        player.on_message(Input(player.sent))


@pytest.mark.parametrize("seed", range(3))
def test_acks_equal_the_hosts_through_joins_leaves_congestion_repairs_and_restores(seed):
    random, watcher, players = Random(seed), Follower(False, spectate=True), []
    room = Room(RoomIdentity("r", "id"), RoomState(Match(SCENARIO, seed)))
    compared = 0
    for tick in range(1, 500):
        if tick % 100 == 0:
            state = RoomState.restore(SCENARIO, room.state.checkpoint())
            room = Room(RoomIdentity("r", "id", epoch=room.identity.epoch + 1), state)
            for client in (*players, watcher):
                client.join(room)
        for player in players:
            act(random, room, player)
        if len(players) < 2 or (len(players) < 4 and random.random() < 0.1):
            players.append(Follower(as_json=random.random() < 0.3))
            players[-1].join(room)
        elif random.random() < 0.05:
            players.pop(random.randrange(len(players))).on_message(Leave())
        elif random.random() < 0.05:
            random.choice(list(room.replicator.subscribers.values())).needs_snapshot = True
        if tick == 10:
            watcher.join(room)

        play(room, 1)

        told = [client.acks for client in (*players, watcher) if client.acks is not None]
        assert told == [room.match.world.acks.tolist()] * len(told)
        compared += len(told)
    assert compared > 1500 and watcher.least_change < -70_000


def test_an_ack_costs_one_byte_however_long_the_game():
    room = room_of(peer := Peer())
    play(room, 1)

    for seq in (70_000, 70_001):
        peer.on_message(Input(seq))
        play(room, 1)

    assert peer.replica()[0].acks[0] == 70_001
    assert len(pack(peer.messages[-1].acks)) == 1 + len(room.match.world.acks)
