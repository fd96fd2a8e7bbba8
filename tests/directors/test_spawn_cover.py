"""What hides a spawn is what stops a shot."""

import pytest

from tests.match.game import FIELD, Game
from tests.nav.maps import box

AHEAD = (0, 0, 12)
HOLE = {**FIELD, "obstacles": [box(-8, 6, 8, 7)]}


def is_hidden(game, at=AHEAD, kind="grunt"):
    """From a player at the origin, who faces +z."""
    world, row = game.match.world, game.match.compiled.kind_rows[kind]
    return world.spots.hidden_by_m(world.mesh.nearest(at), row) > 0


def with_sheet(tmp_path, low, high, left=-8, level=FIELD):
    sheet = tmp_path / "sheet.obj"
    corners = (left, low), (8, low), (8, high), (left, high)
    sheet.write_text("".join(f"v {x} {y} 6.5\n" for x, y in corners) + "f 1 2 3 4\n")
    return Game(map=level | {"collision": str(sheet)})


def test_a_hole_hides_unless_holes_are_pits():
    assert is_hidden(Game(map=HOLE))
    assert not is_hidden(Game(map=HOLE | {"holes": "pits"}))


@pytest.mark.parametrize("level", [FIELD, HOLE])
@pytest.mark.parametrize(
    ("low", "high", "left", "hidden"),
    [(0, 3, -8, True), (0, 1.2, -8, False), (1, 3, -8, False), (0, 3, -0.1, False)],
)
def test_a_collision_mesh_must_hide_the_head_the_legs_and_both_sides(
    tmp_path, level, low, high, left, hidden
):
    assert is_hidden(with_sheet(tmp_path, low, high, left, level)) == hidden


def test_cover_that_hides_a_small_kind_does_not_hide_a_tall_one(tmp_path):
    game = with_sheet(tmp_path, 0, 1.8)

    assert [is_hidden(game, kind=kind) for kind in ("grunt", "boss")] == [True, False]


@pytest.mark.parametrize(
    ("height", "is_open", "hidden"), [(3, False, True), (1, False, False), (3, True, False)]
)
def test_a_door_hides_while_it_is_shut_if_it_is_high_enough(height, is_open, hidden):
    door = {"start": [-8, 0, 6], "end": [8, 0, 6], "height": height, "open": is_open}

    assert is_hidden(Game(doors={"D": door})) == hidden


def test_no_offscreen_enemy_appears_in_view_across_a_pit():
    settings = {"pattern": "offscreen", "rate": 100, "total": 40, "max_alive": 0}
    game = Game(settings, map=HOLE | {"holes": "pits"}).run(1)

    assert [abs(x) > z for x, _, z in game.column("spawned", "position")] == [True] * 40


@pytest.mark.parametrize("seed", range(3))
def test_in_a_corridor_with_little_ground_out_of_view_all_still_appear_there(seed):
    settings = {"pattern": "offscreen", "rate": 100, "total": 40, "max_alive": 0}
    game = Game(settings, seed=seed, map={"outline": box(-6, -1, 6, 30)}).run(5)

    assert [abs(x) > z for x, _, z in game.column("spawned", "position")] == [True] * 40
