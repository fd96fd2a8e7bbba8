"""The client's side of the rule."""

import random

import pytest

from hordehost_protocol.movement.easing import Easing
from hordehost_protocol.movement.floor import Floor
from hordehost_protocol.movement.prediction import Predictor
from tests.match.game import Game
from tests.nav.maps import box


def test_a_walk_among_walls_links_and_a_mixed_crowd_is_predicted_bit_for_bit():
    mix = [{"kind": kind, "count": 4} for kind in ("grunt", "brute", "swarm", "flyer", "charger")]
    yard = {
        "outline": box(-5, -5, 5, 9),
        "obstacles": [box(1, 1, 2, 3), box(-9, 4, 9, 5)],
        "links": [{"start": [-3, 0, 6], "end": [0, 0, -1], "kind": "ladder"}],
    }
    game = Game(
        {"max_alive": 0, "waves": [{"delay": 0, "gap": 0.3, "enemies": mix}]},
        map=yard,
        spawn_points={"Beyond": [-3, 0, 7], "Near": [-3, 0, -3]},
        players={"solid": True, "invulnerable": True},
    )
    compiled, world, chance = game.match.compiled, game.match.world, random.Random(1)
    floor = Floor(compiled.mesh.to_bytes(), compiled.public)
    predictor = Predictor(floor, compiled.public, game.last("movement_changed"))
    blocked = 0
    for step in range(300):
        on_links = game.column("on_links_changed", "ids")
        predictor.blockers.add(game.tick, world.table, on_links[-1] if on_links else ())
        if step % 8 == 0:
            x, _, z = chance.choice(game.enemies)["position"] if game.enemies else (0, 0, 0)
            way = x - predictor.position[0], z - predictor.position[2]
            way = [each / max(*map(abs, way), 1) for each in way]
        seat, command = game.input(*way)
        seen = max(game.tick - chance.randint(1, 6), 1)
        command = command._replace(tick=seen, fraction=chance.choice([0, 99]))
        blocked += not any(abs(each) > 0.01 for each in predictor.sent(command))
        game.step((seat, command))

        assert predictor.position == world.players.in_play()[0][1:]
    assert blocked > 10
    assert any(on_links)


def test_a_correction_is_a_glide_and_walking_never_takes_the_drawn_player_past_the_predicted():
    easing = Easing((0, 0, 0))
    easing.follow((0, 0, -0.5), 0)
    assert easing.at(0.1) == pytest.approx((0, 0, -0.18))

    easing.follow((0, 0, -0.25), 0.1, walked=(0, 0, 0.25))
    assert easing.at(0.1) == pytest.approx((0, 0, -0.18))

    easing.follow((0, 0, 0), 0.1, walked=(0, 0, 0.25))
    assert easing.at(0.1) == pytest.approx((0, 0, 0))
