"""How a teammate plays when it is left to its own judgement."""

import pytest

from tests.match.game import FIELD
from tests.nav.maps import box

TWO = {"fill": 2, "skill": "expert"}
SLEEPER = {"sleeper": {"base": "grunt", "senses": {"idle": "sleep", "sight": 1}}}
POST = {"post": {"speed": 0, "health": 100_000, "damage": 0}}


def pair(open_room, players=(), **scenario):
    room = open_room({"bots": TWO, **dict(players)}, **scenario)
    return room, room.join(), room.game.player(1)


def gap(a, b):
    return a.position.distance_to(b.position)


@pytest.mark.parametrize("players", [{}, {"movement": "poses"}, {"solid": True}])
def test_it_follows_a_person_round_walls_solid_objects_and_shut_doors(open_room, players):
    walls = [box(-50, 9, -2, 10), box(2, 9, 20, 10), box(23, 9, 50, 10)]
    room, person, bot = pair(
        open_room,
        players,
        map={**FIELD, "obstacles": walls},
        doors={"Gate": {"start": [-2, 0, 9.5], "end": [2, 0, 9.5], "open": False}},
        objects={"wall": {"size": [12, 2, 0.5], "solid": True, "at": [[10, 0, 4], [18, 0, 14]]}},
    )

    person.teleport((0, 0, 20))
    room.until(lambda: gap(bot, person) < 5, within=16)

    assert {move["reason"] for move in room.events("movement_changed", seat=1)} <= {
        "respawn",
        "door",
    }


def test_it_finds_the_stairs_to_a_person_who_is_right_above_it(open_room, tmp_path):
    corners = [(-10, 0, -10), (10, 0, -10), (10, 0, 10), (-10, 0, 10), (10, 0, 8), (20, 2, 8)]
    corners += [(20, 2, 10), (22, 2, 8), (22, 2, 10), (20, 2, 6), (22, 2, 6), (10, 4, 6)]
    corners += [(10, 4, 8), (10, 4, -10), (-10, 4, -10), (-10, 4, 8)]
    faces = ["1 2 5 3 4", "5 6 7 3", "6 8 9 7", "10 11 8 6", "12 10 6 13", "15 14 12 13 16"]
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + [f"f {face}" for face in faces]
    (tmp_path / "floors.obj").write_text("\n".join(lines))
    room, person, bot = pair(open_room, map="floors.obj")

    person.teleport((0, 4, 0))
    room.until(lambda: bot.position.y == 4 and gap(bot, person) < 6, within=15)


def test_it_is_put_beside_a_person_to_whose_island_it_cannot_walk(open_room):
    room, person, bot = pair(open_room, map={**FIELD, "obstacles": [box(-50, 20, 50, 22)]})

    person.teleport((0, 0, 35))
    room.advance(2)
    assert bot.position.z < 20
    room.until(lambda: gap(bot, person) < 3, within=4)


def test_it_leaves_sleepers_and_far_enemies_be_while_it_has_a_person_to_follow(open_room):
    room, person, bot = pair(open_room, kinds=SLEEPER | POST)
    room.game.spawner().spawn("sleeper", (10, 0, 0))
    room.game.spawner().spawn("post", (0, 0, 30))

    room.advance(6)

    assert gap(bot, person) < 6 and not room.events("fired")


@pytest.mark.parametrize("idle", ["stand", "wander"])
def test_it_leaves_an_idle_enemy_with_senses_be_until_that_is_alerted(open_room, idle):
    kinds = {"sentry": {"base": "grunt", "speed": 0.1, "senses": {"idle": idle, "sight": 1}}}
    room, person, bot = pair(open_room, kinds=kinds)
    sentry = room.game.spawner().spawn("sentry", (10, 0, 0))

    room.advance(4)
    assert sentry.state == "idle" and not room.events("fired")

    room.game.noise(person.position, 20)
    room.until("fired", within=3, seat=bot.seat)


def test_it_shoots_the_head_of_an_enemy_whose_body_is_behind_a_barricade(open_room):
    planks = {"start": [-2, 0, 6], "end": [2, 0, 6], "height": 1.2}
    room, _, bot = pair(open_room, doors={"Planks": planks})

    grunt = room.game.spawner().spawn("grunt", (0, 0, 6.3), speed=0)

    room.until("enemy_died", within=4, id=grunt.id, by=bot.seat)


def test_it_revives_a_person_who_is_down(open_room):
    room, person, _ = pair(open_room, {"downed": {}})
    person.teleport((15, 0, 15))
    person.damage(1000)

    assert room.until("player_revived", within=10)["by"] == 1


def test_it_frees_a_pinned_person_before_it_shoots_a_nearer_enemy(open_room):
    kinds = {"strangler": {"health": 500, "attack": {"grab": {"duration": "never"}}}, **POST}
    room, person, bot = pair(open_room, kinds=kinds)
    person.teleport((25, 0, 0))
    bot.drive((0, 0, 0))
    room.game.spawner().spawn("post", (0, 0, 6))
    room.game.spawner().spawn("strangler", (26, 0, 0))

    freed = room.until("released", within=8)

    assert (freed["reason"], freed["by"]) == ("damage", 1)


def test_it_takes_the_pickups_near_the_party_and_no_others(open_room):
    gems = {"gem": {"pickup": True, "at": [[6, 0, 0], [-5, 0, 5], [0, 0, -8], [30, 0, 30]]}}
    room, _, _ = pair(open_room, objects=gems)

    room.advance(10)

    assert [gem.position for gem in room.game.objects()] == [(30, 0, 30)]


@pytest.mark.parametrize(
    "weapon",
    [{}, {"pierce": 3}, {"type": "projectile"}, {"pellets": 6, "spread": 8, "damage": 5}],
    ids=["rifle", "piercing", "projectile", "shotgun"],
)
def test_it_steps_aside_rather_than_shoot_through_a_person(open_room, weapon):
    room, person, bot = pair(open_room, {"friendly_fire": 1, "weapon": weapon}, kinds=POST)
    bot.teleport((0, 0, -3))
    room.game.spawner().spawn("post", (0, 0, 6))

    room.advance(5)

    assert len(room.events("enemy_damaged")) > 8 and person.health == 100


def test_with_only_automatic_weapons_it_kites_a_horde_and_collects(open_room):
    room = open_room(
        {"weapon": {"automatic": True, "damage": 40, "range": 8}, "solid": True},
        kinds={"grunt": {"drops": "gem"}},
        objects={"gem": {"pickup": True, "magnet": 2}},
    )
    bot = room.game.add_bot("Ada", "average")
    for number in range(120):
        room.game.spawner().spawn("grunt", bot.position.toward(number * 2.5, 14 + number % 9))

    room.until(lambda: not room.game.enemies(), within=60)
    room.advance(10)

    assert not room.events("player_died") and len(room.events("object_touched")) > 40
