"""Objects that walk by themselves."""

import pytest

from hordehost_director.match import Match
from hordehost_director.rules import Refusal
from hordehost_director.state.walks import WALKS_MAX
from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.replication.objects import Objects
from tests.match.game import FIELD
from tests.nav.maps import box

ARRIVED = "rules.on_arrive(lambda game, it: game.emit('arrived', at=it.position))"
TYPES = {
    "guide": {},
    "truck": {"solid": True, "size": [2, 2, 2]},
    "wall": {"solid": True, "size": [6, 2, 1]},
    "gem": {"pickup": True, "magnet": 1},
}
WALLED = FIELD | {"obstacles": [box(-9, 4, 3, 5)]}


@pytest.fixture
def walk(play):
    """A game, its `Game`, and an object at the origin."""

    def start(kind="guide", **scenario):
        game = play(ARRIVED, objects=TYPES, **{"start": [-20, 0, 0]} | scenario)
        return game, game.match.rules.game, game.match.rules.game.place(kind, (0, 0, 0))

    return start


@pytest.mark.parametrize("kind", ["guide", "truck"])
def test_it_goes_round_a_wall_at_its_speed_turning_as_it_goes_and_arrives_once(walk, kind):
    game, rules, it = walk(kind, map=WALLED)
    began = rules.time
    it.walk_to((0, 0, 9), speed=2)

    game.until("custom")
    assert rules.time - began == pytest.approx((5 + 1 + 5) / 2, abs=0.2)
    game.run(1)
    assert game.column("custom", "data") == [{"at": [0, 0, 9]}]
    assert {round(yaw) % 360 for yaw in game.column("object_moved", "yaw")} == {0, 37, 323}


def test_it_goes_round_a_solid_object_and_stops_as_short_as_it_was_told(walk):
    game, rules, it = walk()
    rules.place("wall", (0, 0, 4))
    it.walk_to((0, 0, 12), within=3)

    game.until("custom")

    assert max(abs(x) for x, _, _ in game.column("object_moved", "position")) > 3
    assert it.position.distance_to((0, 0, 12)) == pytest.approx(3, abs=0.03)


def test_it_waits_until_a_shut_door_opens(walk):
    room = {"outline": [[-2, -2], [2, -2], [2, 12], [-2, 12]]}
    gate = {"Gate": {"start": [-2, 0, 5], "end": [2, 0, 5]}}
    game, rules, it = walk(map=room, start=[0, 0, -1], doors=gate)
    it.walk_to((0, 0, 9))

    game.run(3)
    assert (it.position, game.all("custom")) == ((0, 0, 0), [])
    rules.set_door("Gate", True)
    assert game.until("custom", seconds=3)


def test_it_follows_a_player_but_not_the_next_in_that_seat(walk):
    game, rules, it = walk()
    it.walk_to(rules.player(0), speed=10)
    game.run(3)
    assert it.position == (-18, 0, 0)
    rules.player(0).teleport((-18, 0, 9))
    game.run(2)
    assert it.position == (-18, 0, 7)

    game.step((0, Leave()), (0, Join("Next", "key")))
    game.run(1)

    assert (it.position, game.all("custom")) == ((-18, 0, 7), [])


def test_it_follows_an_enemy_or_an_object_until_that_is_gone(walk):
    game, rules, it = walk(kinds={"grunt": {"speed": 0}})
    enemy, other = rules.spawner().spawn("grunt", (0, 0, 6)), rules.place("guide", (9, 0, 5))
    it.walk_to(enemy, within=1)
    game.run(2)
    assert it.position == (0, 0, 5)
    it.walk_to(other)
    other.walk_to(enemy, speed=0.1)
    enemy.despawn()
    game.run(3)
    assert (it.position, other.position) == ((7, 0, 5), (9, 0, 5))

    other.remove()
    game.run(1)
    assert not game.match.objects.walks.state.by_object


@pytest.mark.parametrize("end", [lambda it: it.walk_to(None), lambda it: it.move_to(it)])
def test_none_or_a_move_ends_a_walk(walk, end):
    game, _, it = walk()
    it.walk_to((0, 0, 9))
    game.run(1.1)
    stopped = it.position

    end(it)
    game.run(3)

    assert stopped.z > 3 and it.position == stopped and not game.all("custom")


def test_a_client_draws_it_where_it_is_though_it_is_ordered_in_every_tick(walk):
    game, _, it = walk(map=WALLED)
    game.step()
    seen, read = Objects({it.id: {"position": [0, 0, 0], "move": None}}), 0
    for _ in range(40):
        it.walk_to((0, 0, 20))
        game.step()
        for event in game.events[read:]:
            seen.learn(event)
        read = len(game.events)
        assert it.position.distance_to(seen.position_at(it.id, game.tick, {})) < 0.02
    assert it.position.z > 5 and len(game.all("object_moved")) < 12


def test_a_restored_match_walks_the_same_and_one_from_before_walks_opens(walk):
    game, rules, it = walk(map=WALLED)
    it.walk_to((0, 0, 9))
    rules.place("guide", (0, 0, 9)).walk_to(rules.player(0))
    game.run(0.6)
    fields = unpack(game.match.checkpoint())
    other = Match.restore(game.match.root, pack(fields))

    for _ in range(80):
        assert other.step().events == game.match.step().events
    assert other.state_hash() == game.match.state_hash()
    assert it.position == (0, 0, 9)
    del fields["objects"]["walks"]
    assert Match.restore(game.match.root, pack(fields)).step()


def test_too_many_walkers_and_one_with_a_magnet_are_refused(walk):
    _, rules, it = walk()
    with pytest.raises(ValueError, match="has a `magnet`"):
        rules.place("gem", it).walk_to((0, 0, 9))
    for _ in range(WALKS_MAX):
        (last := rules.place("guide", it)).walk_to((0, 0, 9))

    with pytest.raises(Refusal, match="32 objects that walk"):
        it.walk_to((0, 0, 9))
    last.remove()
    it.walk_to((0, 0, 9))
