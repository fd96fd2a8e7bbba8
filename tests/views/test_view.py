"""What one player is sent of a match."""

import random

import numpy as np
import pytest

from bench import workload
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.messages import Digest
from hordehost_protocol.wire.state import FACING, HEALTH, ID, STATE, X
from hordehost_tools.sim import Sim
from tests.match.game import Game, wave
from tests.travel.conftest import campaign
from tests.views.rig import Viewer

HIDING = """
from dataclasses import dataclass
from hordehost_director.rules import Rules

@dataclass
class State: ...

rules = Rules("hiding", State)

@rules.on_message
def show(game, player, enemy: int, visible: bool | None = None) -> None:
    player.set_visible(game.enemy(enemy), visible)

@rules.on_message
def clear(game, player, enemy: int) -> None:
    (found := game.enemy(enemy)).despawn()
    player.set_visible(found, True)
"""


class Town:
    """The peers' workload."""

    def __init__(self, folder, enemies, *overrides, ticks=200):
        self.match = Match(load_compiled(workload.write_scenario(folder, enemies), overrides), 1)
        self.routes = workload.read_routes(workload.TOWN)
        self.match.step([(seat, Join("P", str(seat))) for seat in range(4)])
        self.run(ticks)

    def run(self, ticks, *viewers):
        for _ in range(ticks):
            tick = self.match.tick - 1
            self.match.step([(n, workload.input_for(self.routes, n, tick)) for n in range(4)])
            for viewer in viewers:
                viewer.follow()


def agrees(viewer):
    digest = viewer.digest()
    return viewer.replica.answer(digest).checksum == digest.checksum


def test_every_position_is_within_3_cm_or_half_a_percent_of_its_distance(tmp_path):
    town = Town(tmp_path, 256)
    viewer = Viewer(town.match)
    for _ in range(100):
        town.run(1, viewer)
        ids, distances, errors = viewer.errors()
        assert len(ids) >= 250
        assert (errors <= np.maximum(0.03, 0.005 * distances) + 1e-9).all()
        assert (viewer.replica.table[0, X:FACING] == town.match.world.table[0, X:FACING]).all()
    assert np.mean(viewer.sizes) < 260


def test_a_crowd_that_does_not_fit_keeps_to_the_budget_with_the_near_first(tmp_path):
    town = Town(tmp_path, 2048, ticks=150)
    viewer, near, far = Viewer(town.match, budget=500), [], []
    for _ in range(60):
        town.run(1, viewer)
        _, distances, errors = viewer.errors()
        near += errors[distances < 8].tolist()
        far += errors[distances > 30].tolist()

    assert np.percentile(viewer.sizes, 90) <= 500
    assert np.percentile(near, 95) < 0.06 < 0.5 < np.percentile(far, 95)
    assert agrees(viewer)


def test_no_enemy_starves_however_small_the_budget(tmp_path):
    town = Town(tmp_path, 256)
    viewer = Viewer(town.match, budget=120)
    within_bound = set()
    for _ in range(300):
        town.run(1, viewer)
        ids, distances, errors = viewer.errors()
        if len(viewer.sizes) > 50:
            within_bound |= set(ids[errors < 0.3 + 0.005 * distances].tolist())

    old = {each for each in ids.tolist() if each <= 256}
    assert len(old) > 100
    assert old <= within_bound


@pytest.mark.parametrize(("scenario", "seed"), [("campaign", 1), ("gallery", 2), ("stress", 3)])
def test_motions_that_come_late_and_out_of_order_leave_the_same_table(scenario, seed):
    sim, chance = Sim(load_compiled(scenario), seed, 3), random.Random(seed)
    sim.step()
    prompt = Viewer(sim.match, seat=1, budget=chance.choice([90, 1100]))
    late = Viewer(sim.match, 1, prompt.budget, lambda: chance.choice([0, 0, 0, 1, 4, 9]))
    for tick in range(600):
        sim.step()
        prompt.follow()
        late.delay = (lambda: 0) if tick > 580 else late.delay
        late.follow()
        reply = late.replica.answer(late.digest())
        assert reply.view is None
        assert agrees(prompt)

    occupied = prompt.replica.table[:, ID] != 0
    assert occupied.sum() > 3
    assert (late.replica.table[occupied, :8] == prompt.replica.table[occupied, :8]).all()
    assert agrees(late)


def test_state_and_health_follow_at_once_nearby_and_within_four_ticks_anywhere():
    sim = Sim(load_compiled("gallery"), 1, 2)
    sim.step()
    viewer, stale = Viewer(sim.match), []
    for _ in range(400):
        sim.step()
        viewer.follow()
        real = sim.match.world.table
        shown = viewer.replica.table[: len(real)]
        differs = (shown[:, STATE : HEALTH + 1] != real[: len(shown), STATE : HEALTH + 1]).any(1)
        differs &= shown[:, ID] != 0
        is_near = np.linalg.norm(shown[:, X:FACING] - shown[0, X:FACING], axis=1) < 950
        assert not (differs & is_near).any()
        stale += [sim.match.tick] if differs.any() else []
    assert not any(tick % 4 == 0 for tick in stale)


def test_a_solid_player_gets_the_enemies_around_them_exactly():
    spawner = {"pattern": "ring", "waves": [wave(40)]}
    game = Game(spawner, players={"solid": True, "invulnerable": True})
    viewer, near = Viewer(game.match), []
    for _ in range(300):
        game.step(game.input(x=0.3))
        viewer.follow()
        _, distances, errors = viewer.errors()
        near += errors[distances < 3.9].tolist()

    assert len(near) > 500
    assert max(near) == 0


def test_a_wrong_table_is_found_by_the_next_digest(tmp_path):
    town = Town(tmp_path, 32)
    viewer = Viewer(town.match)
    town.run(5, viewer)
    viewer.replica.table[6, X] += 1

    assert not agrees(viewer)
    assert viewer.replica.answer(Digest(town.match.tick, viewer.digest().checksum)).view


def test_with_a_range_enemies_enter_and_leave_and_events_stay_complete(tmp_path):
    town = Town(tmp_path, 256, "view.range=20", ticks=100)
    viewer = Viewer(town.match)
    shown = set(viewer.replica.enemies)
    assert 0 < len(shown) < 200
    for _ in range(200):
        town.run(1, viewer)
        ids, distances, _ = viewer.errors()
        real = town.match.world.table[4:]
        is_near = (
            np.linalg.norm(real[:, X:FACING] - town.match.world.table[0, X:FACING], axis=1) <= 2000
        )
        assert set(real[is_near & (real[:, ID] != 0), ID].tolist()) <= set(ids.tolist())
        assert distances.max() <= 22.01
        assert agrees(viewer)

    assert len(viewer.entered) > 20 and viewer.left
    assert set(viewer.replica.spawns) == set(town.match.world.enemies.ids)


@pytest.fixture
def hiding(tmp_path):
    (tmp_path / "rules.py").write_text(HIDING)
    points = {"Near": [0, 0, 5], "Far": [0, 0, 35]}
    spawner = {"auto_start": False, "behavior": "hold", "aggro_radius": 0}
    game = Game(
        spawner, seated=2, rules=str(tmp_path / "rules.py"), view={"range": 20}, spawn_points=points
    )
    game.do("spawn", kind="grunt", point="Near")
    game.do("spawn", kind="grunt", point="Far")
    return game


def test_rules_hide_and_pin_an_enemy_for_one_seat(hiding):
    viewers = [Viewer(hiding.match, seat) for seat in (0, 1)]

    def show(enemy, visible):
        assert hiding.ask("show", seat=0, enemy=enemy, visible=visible).ok
        for viewer in viewers:
            viewer.follow()
        return [sorted(viewer.replica.enemies) for viewer in viewers]

    assert show(2, True) == [[1, 2], [1]]
    assert show(1, False) == [[2], [1]]
    moved = Match.restore(hiding.match.root, hiding.match.checkpoint())
    assert list(Viewer(moved).replica.enemies) == [2]
    assert show(1, None) == [[1, 2], [1]]
    assert (viewers[0].entered, viewers[0].left) == ([2, 1], [1])


def test_marks_end_with_their_enemy_and_with_their_player(hiding):
    for seat, enemy in (0, 1), (0, 2), (1, 1), (1, 2):
        hiding.do("show", seat=seat, enemy=enemy, visible=False)

    hiding.do("clear", seat=0, enemy=1)
    assert hiding.match.visibility.marks == {0: {2: False}, 1: {2: False}}
    hiding.step((1, Leave()), (1, Join("Next", "next")))
    assert hiding.match.visibility.marks == {0: {2: False}}


def test_a_motion_that_comes_after_a_later_frame_without_state_is_not_a_new_frame():
    game = Game(compiled=campaign())
    viewer = Viewer(game.match, delay=lambda: 9)
    game.step()
    viewer.follow()
    game.step()
    viewer.shared.advance(game.match.result())
    viewer.replica.advance(decode_host(viewer.shared.without_state(False)))

    ((_, late),) = viewer.on_the_way

    assert not viewer.replica.correct(late, 0)
    assert viewer.replica.tick == game.tick


def test_a_view_follows_a_room_into_a_level_with_a_smaller_table():
    game = Game(compiled=campaign()).run(8)
    viewer = Viewer(game.match)
    game.ask("go", seat=0, level="roof")
    for _ in range(3):
        viewer.follow()
        game.step()
    viewer.follow()

    assert not viewer.replica.enemies
    assert viewer.replica.players[0]["position"][0] > 200
    assert agrees(viewer)
