"""A shut door stops a link that goes through it."""

import pytest

from hordehost_protocol.errors import UserError
from tests.match.game import FIELD, Game
from tests.nav.maps import box

JUMP = {"start": [0, 0, 12], "end": [0, 0, 8]}
CHASM = {**FIELD, "obstacles": [box(-50, 9, 50, 11)], "links": [JUMP]}


def door(z, half_width=40, **fields):
    return {"start": [-half_width, 0, z], "end": [half_width, 0, z], **fields}


def chaser(level, at=(0, 0, 20), **doors):
    scenario = {"map": level, "doors": doors, "stuck_timeout": 60}
    return Game.duel("grunt", list(at), players={"invulnerable": True}, **scenario)


def has_way(game):
    mesh = game.match.world.mesh
    ends = mesh.nearest((0, 0, 20)), mesh.nearest((0, 0, 0))
    assert mesh.reaches(*ends) == (mesh.path(*ends) is not None)
    return mesh.reaches(*ends)


@pytest.mark.parametrize(
    ("level", "bar"),
    [(FIELD | {"links": [JUMP]}, door(10)), (CHASM, door(8.5)), (CHASM, door(10, 1))],
    ids=["a fence", "on the far side", "a window with no ground under it"],
)
def test_an_enemy_waits_until_the_door_across_its_link_opens(level, bar):
    game = chaser(level, D=bar).run(8)
    assert (has_way(game), game.all("link_taken")) == (False, [])
    assert 9.9 < game.enemies[0]["position"][2] < 14

    game.do("set_door", door="D", open=True)

    assert has_way(game)
    assert game.run(6).enemies[0]["position"][2] < 2


@pytest.mark.parametrize("opened", ["A", "B", "C", "AB", "BC", "AC", "ABC"])
def test_a_link_through_several_doors_needs_them_all_open(opened):
    game = chaser(
        CHASM,
        **{n: door(z, 1, open=n in opened) for n, z in zip("ABC", (9.5, 10, 10.5), strict=True)},
    )
    game.restore()

    assert has_way(game) == bool(game.run(5).all("link_taken")) == (opened == "ABC")


def test_an_enemy_takes_another_link_while_the_nearer_one_is_barred():
    level = CHASM | {"links": [JUMP, {"start": [15, 0, 12], "end": [15, 0, 8]}]}

    assert chaser(level, D=door(10, 1)).until("link_taken", seconds=12)["link"] == 1


@pytest.mark.parametrize("ticks_before", [0, 1, 2, 3, 6])
def test_a_door_that_shuts_just_before_a_jump_prevents_it(ticks_before):
    level = CHASM | {"links": [JUMP, {"start": [35, 0, 12], "end": [35, 0, 8]}]}
    rehearsal, game = (chaser(level, (0, 0, 15), D=door(10, 1, open=True)) for _ in range(2))
    jump_tick = rehearsal.until("link_taken")["tick"]

    game.run((jump_tick - 1 - ticks_before - game.tick) / 20).do("set_door", door="D", open=False)

    assert game.run(2).all("link_taken") == []


def test_a_door_beside_a_link_or_far_below_it_does_not_bar_it():
    below = {"start": [-1, -9, 10], "end": [1, -9, 10]}
    level = CHASM | {"links": [JUMP]}

    assert has_way(chaser(level, D={"start": [2, 0, 8.5], "end": [9, 0, 8.5]}))
    with pytest.raises(UserError, match="crosses no ground and no link"):
        chaser(level, D=below)
