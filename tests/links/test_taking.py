"""How enemies use links, and which of them."""

import json
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from hordehost_director.scenario.spawning import SafeRing
from hordehost_director.spawning.safe_ring import FootprintFinder
from hordehost_world.crowd import flow_fields
from hordehost_world.nav import DoorSegment, Level, NavMesh, OffMeshLink
from tests.crowd.herd import Herd
from tests.links.blocks import HOUSE, ROOF, STREET, build, inside, level, random_blocks
from tests.match.game import Game, compile_scenario, wave
from tests.nav.files import obj, write
from tests.nav.maps import floor, from_faces
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulated
from tests.server.stories import finish, party

SAFE = {"invulnerable": True}


def taking(**links):
    return {kind: {"movement": {"links": kinds}} for kind, kinds in links.items()}


def heights(game):
    return {enemy["kind"]: round(enemy["position"][1]) for enemy in game.enemies}


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return level(tmp_path_factory.mktemp("house"), STREET, HOUSE)


def test_a_climb_goes_up_the_wall_and_over_the_parapet_in_the_time_that_it_announces(tmp_path):
    parapet = (-8, -6, 8, -5.75, 4, 5)
    settings = level(tmp_path, STREET, HOUSE, props=[parapet])
    game = Game.duel("runner", [0, 0, -12], map=settings, start=ROOF, players=SAFE)

    taken = game.until("link_taken", seconds=5)
    track = np.array(
        [game.run(0.05).enemies[0]["position"] for _ in range(round(taken["duration"] * 20))]
    )

    assert taken["link_kind"] == game.match.compiled.mesh.links[taken["link"]].kind == "climb"
    assert not inside(track, [HOUSE, parapet]).any()
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() < 0.3
    assert track[-4, 1] > track[-1, 1] == 4


@pytest.mark.parametrize(("links", "kind"), [("drop, climb", "drop"), ("climb", "climb")])
def test_an_enemy_drops_from_a_roof_or_else_climbs_down(house, links, kind):
    game = Game.duel("runner", ROOF, map=house, start=[0, 0, -12], kinds=taking(runner=links))

    game.until("player_damaged", seconds=6)

    assert game.column("link_taken", "link_kind") == [kind]


def test_a_crowd_pours_over_a_ledge_by_many_links(house):
    starts = [(x - 5.5, 0, -12 - z) for x, z in np.ndindex(12, 5)]
    herd, taken = Herd(build(house), starts, (0, 4, 4)), {}

    for _ in range(5 * 20):
        crossing = np.flatnonzero(herd.run()["link_time_s"] > 0)
        taken |= dict(zip(crossing.tolist(), herd["link_end"][crossing].tolist(), strict=True))

    assert len(taken) == 60
    assert len(Counter(taken.values())) >= 6
    assert max(Counter(taken.values()).values()) <= 15


def test_nobody_takes_a_nearer_link_that_lands_behind_a_shut_door(house):
    fence = DoorSegment((0, 4, -6), (0, 4, 6))
    mesh = Level(build(house), [fence])

    herd = Herd(mesh, [(-6, 0, -9), (-4, 0, -8), (-1, 0, -7)], (4, 4, -2)).shut(0).run(8)

    assert herd.gaps_m((4, 4, -2)).max() < 2


def test_a_barricade_along_a_roofs_edge_bars_the_climbs_that_cross_it(house):
    doors = {"Boards": {"start": [-8, 4, -5.75], "end": [8, 4, -5.75]}}
    game = Game.duel("runner", [0, 0, -12], map=house, start=ROOF, doors=doors)

    game.until("player_damaged", seconds=10)

    (link,) = (game.match.compiled.mesh.links[n] for n in game.column("link_taken", "link"))
    assert abs(link.start[0]) > 8


def test_an_authored_climb_goes_straight_up_before_it_goes_across(house):
    climb = {"start": [0, 0, -7], "end": [0, 4, -5], "kind": "climb"}
    settings = house | {"auto_links": False, "links": [climb]}
    game = Game.duel("runner", [0, 0, -9], map=settings, start=ROOF)

    track = [game.run(0.05).enemies[0]["position"] for _ in range(50)]

    assert track[-1][1] == 4
    assert not inside(track, [HOUSE]).any()


def test_a_kind_goes_round_by_the_links_that_it_takes(tmp_path):
    links = [
        {"start": [0, 0, 12], "end": [0, 0, 8]},
        {"start": [8, 0, 12], "end": [8, 0, 8], "kind": "ladder"},
    ]
    corners = product(range(-15, 9, 2), range(-1, 15, 2))
    tiles = (floor(x, z, x + 2, z + 2) for x, z in corners if z != 9 or x < -13)
    chasm = {"file": str(write(tmp_path, "a.obj", obj(*tiles))), "links": links}
    kinds = taking(swarm="ladder", hunter=[])
    game = Game.duel("runner", [0, 0, 14], map=chasm, kinds=kinds, players=SAFE)
    for kind in kinds:
        game.do("spawn", kind=kind, point="P")

    game.run(12)

    taken = [(event["id"], event["link_kind"]) for event in game.all("link_taken")]
    assert taken == [(1, "jump"), (2, "ladder")]
    assert [enemy["position"][2] < 3 for enemy in game.enemies] == [True] * 3


def test_a_kind_keeps_to_its_links_far_from_its_goal_too():
    out, back = ([floor(x, z, x + 1, z + 2) for x in range(900)] for z in (0, 4))
    ground = from_faces(*out, *back, floor(899, 2, 900, 4))
    assert ground.polygons > flow_fields.NEAR_POLYGONS + 100
    jump = OffMeshLink((5.5, 0, 4.5), (5.5, 0, 1.5))
    mesh = Level(NavMesh(ground._polygons, [jump]), radii_m=[0.4], link_kinds=[[]])
    herd = Herd(mesh, [(3, 0, 5), (1, 0, 5)], (1, 0, 1), link_set=[0, 1])

    herd.run(3)

    assert (herd["link_time_s"] > 0).tolist() == [True, False]
    assert herd["x_m"][1] > 9


def test_each_kind_goes_for_the_nearest_player_that_it_can_reach(house):
    scenario = {"map": house, "start": [ROOF, [20, 0, -10]], "kinds": taking(runner=[])}
    game = Game.duel("swarm", [0, 0, -10], seated=2, **scenario)
    game.do("spawn", kind="runner", point="P")

    game.run(6)

    assert {(hit["by"], hit["seat"]) for hit in game.all("player_damaged")} == {(1, 0), (2, 1)}


def test_a_kind_that_cannot_climb_waits_at_the_wall_and_expires(house):
    scenario = {"map": house, "start": ROOF, "kinds": taking(runner="drop"), "stuck_timeout": 3}
    game = Game.duel("runner", [0, 0, -12], players=SAFE, **scenario)
    game.do("spawn", kind="swarm", point="P")

    assert heights(game.run(2.9)) == {"runner": 0, "swarm": 4}
    assert game.enemies[0]["position"][2] == pytest.approx(-6.5, abs=0.1)
    assert [(e["kind"], e["reason"]) for e in game.run(5).all("despawned")] == [
        ("runner", "expired")
    ]
    assert [d.inputs["kind"] for d in game.decisions if d.action == "cut_off"] == ["runner"]


@pytest.mark.parametrize("pattern", ["ring", "offscreen", "point", "area"])
def test_an_enemy_appears_only_where_its_own_links_lead_to_a_player(house, pattern):
    points = {"Street": [0, 0, -12], "Roof": {"position": [7, 4, 0], "size_x": 12}}
    spawner = {"pattern": pattern, "ring_radius": 5, "ring_outer_radius": 12, "auto_start": False}
    scenario = {"map": house, "start": ROOF, "spawn_points": points, "kinds": taking(brute=[])}
    game = Game(spawner | {"offscreen_distance": 10}, **scenario)

    for kind in ["brute"] * 8 + ["swarm"] * 8:
        game.ask("spawn", kind=kind)

    assert {at[1] for at in game.column("spawned", "position", kind="brute")} == {4}
    assert 0 in {at[1] for at in game.column("spawned", "position", kind="swarm")}


def test_a_group_appears_only_where_all_of_its_kinds_have_a_way(house):
    game = Game({"auto_start": False}, map=house, start=ROOF, kinds=taking(brute=[]))
    finder = FootprintFinder(game.match.directors["S"].spawner, SafeRing(inner=14, outer=20))
    roof = game.match.world.players.in_play()[0]

    assert finder.footprint(roof, ["swarm", "grunt"]).centre.y == 0
    assert finder.footprint(roof, ["swarm", "brute"]) is None
    assert finder.main_fault == "no player is within reach"


def test_kinds_share_their_routes_where_the_map_lacks_the_links_that_they_differ_by(house):
    kinds = taking(grunt="drop, ladder", runner="jump, drop", brute="drop, climb")

    assert compile_scenario(kinds=kinds).mesh.link_sets == ((),)
    compiled = compile_scenario(map=house, start=ROOF, kinds=kinds)
    assert [compiled.link_sets[kind] for kind in kinds] == [1, 1, 0]


@pytest.mark.parametrize("seed", range(2))
def test_a_mixed_horde_keeps_to_its_links_and_out_of_walls_and_survives_restores(tmp_path, seed):
    floors, props = random_blocks(seed)
    links = {"swarm": "climb", "runner": "jump, drop", "brute": ""}
    kinds = ["swarm", "runner", "brute", "grunt", "flyer", "pouncer"]
    starts = [[x0 + 2, top, z0 + 2] for x0, z0, *_, top in floors[2:4]]
    horde = wave(enemies=[{"kind": kind, "count": 3} for kind in kinds])
    compiled = compile_scenario(
        map=level(tmp_path, *floors, props=props),
        start=[[-13, 0, -13], *starts],
        kinds=taking(**links),
        players={"health": 40, "respawn": 2},
        doors={"Gate": {"start": [-14, 0, -12], "end": [0, 0, -12]}},
        directors=[{"type": "waves", "name": "S", "pattern": "ring", "rate": 20, "waves": [horde]}],
    )
    game, twin = (Game(compiled=compiled, seated=3, seed=seed) for _ in range(2))
    rng = random.Random(seed)

    for tick in range(240):
        x, z = rng.uniform(-1, 1), rng.uniform(-1, 1)
        for each in game, twin:
            each.step(each.input(x, z, seat=tick % 3))
            if tick % 80 == 40:
                each.do("set_door", door="Gate", open=tick == 120)
        if rng.random() < 0.1:
            twin.restore()
        walkers = [enemy["position"] for enemy in game.enemies if enemy["kind"] != "flyer"]
        assert not inside(
            np.reshape(walkers, (-1, 3)) + np.array([0, 0.2, 0]), floors + props
        ).any()

    assert (twin.events, twin.enemies) == (game.events, game.enemies)
    kind_of = {event["id"]: event["kind"] for event in game.all("spawned")}
    taken = {(kind_of[event["id"]], event["link_kind"]) for event in game.all("link_taken")}
    assert ("swarm", "climb") in taken
    assert all(link in links.get(kind, link) for kind, link in taken)


@simulated
async def test_a_host_that_never_had_the_map_has_the_same_links(world):
    house = level(world.recordings, STREET, HOUSE)
    overrides = f"map={json.dumps(house)}", f"start={ROOF}", "kinds.grunt.movement.links=[]"
    a = await world.host("a", [busy_scenario(*overrides, "directors.Ring.ring_radius=12")])
    b = await world.host("b", [busy_scenario("name=other")])
    player, _ = await party(world, "r", a)

    await a.stop()
    await until(lambda: player.client.host != a.name)
    seen = len(player.events)
    await until(lambda: any(e["event"] == "link_taken" for e in player.events[seen:]), 30)

    links = b.rooms["r"].room.match.world.mesh.links
    await finish(world, "r")
    taken = [event for event in player.events if event["event"] == "link_taken"]
    assert {links[e["link"]].kind for e in taken} == {e["link_kind"] for e in taken} == {"climb"}
