import math

import numpy as np
import pytest

from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.scenario.document import ScenarioError
from hordehost_protocol.commands import Join
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_tools.sim import Sim
from hordehost_world.nav import NavMesh
from tests.match.game import FIELD, ISLANDS, Game, compile_scenario, flat_gap, snapshot_of
from tests.nav.maps import REPO, box, floor, town, two_floors
from tests.nav.test_sight import bridge_and_street, wall

GATED = {**FIELD, "obstacles": [box(-50, 9.5, -2, 10.5), box(2, 9.5, 50, 10.5)]}
GATE = {"start": [-2, 0, 10], "end": [2, 0, 10]}
LINKED = {**ISLANDS, "links": [{"start": [0, 0, 22.5], "end": [0, 0, 19.5], "kind": "drop"}]}
TOUGH = {"invulnerable": True}
POST = {"spawner": {"speed": 0, "health": 1000}}


def obj(path, faces):
    lines = [f"v {x} {y} {z}" for face in faces for x, y, z in face]
    numbers = iter(range(1, len(lines) + 1))
    lines += ["f " + " ".join(str(next(numbers)) for _ in face) for face in faces]
    path.write_text("\n".join(lines))
    return str(path)


def two_floor_map(folder):
    ground = two_floors().ground
    spans = ground.polys[["first", "end"]].tolist()
    faces = [ground.edges[["x0", "y0", "z0"]][a:b].tolist() for a, b in spans]
    return obj(folder / "floors.obj", faces)


def shoot(game, at=None, pitch=None):
    """Whether one shot hits: at a point, or toward the enemy at that pitch in degrees."""
    dx, dy, dz = np.subtract(at or game.enemies[0]["position"], game.player()["position"])
    if pitch is None:
        pitch = math.degrees(math.atan2(dy - 1.5, math.hypot(dx, dz)))
    seat, command = game.input(yaw=math.degrees(math.atan2(dx, dz)) % 360, fire=True)
    game.step((seat, command._replace(pitch=round(pitch / 360 * ANGLE_STEPS) % ANGLE_STEPS)))
    return game.run(0.3).last("fired")["hit"] is not None


def test_a_shut_door_stops_players_enemies_and_shots_until_it_is_opened():
    game = Game.duel("grunt", [0, 0, 15], map=GATED, doors={"Gate": {**GATE, "open": True}})
    game.do("set_door", door="Gate", open=False)

    game.play(4, z=1, fire=True)

    assert game.player()["position"][2] == 10
    assert game.enemies[0]["position"][2] == pytest.approx(10, abs=0.3)
    assert not game.all("player_damaged") + game.all("enemy_damaged")
    game.do("set_door", door="Gate", open=True)
    assert game.until("player_damaged", 1)
    assert game.column("door_changed", "open", door="Gate") == [False, True]


def test_a_door_survives_a_restore_and_a_late_joiner_knows_of_it():
    doors = {"Gate": GATE, "Fence": {"start": [5, 0, 0], "end": [9, 0, 0], "height": 1}}
    game = Game(map=GATED, doors=doors)
    game.do("set_door", door="Gate", open=True)
    game.do("set_door", door="Gate", open=True)

    game.restore()

    replica = Replica(game.match.compiled.public)
    replica.load(snapshot_of(game.match, state.empty_table()))
    assert replica.doors == {"Gate": True, "Fence": False}
    assert len(game.all("door_changed")) == 1
    game.play(3, z=1)
    assert game.player()["position"][2] == pytest.approx(15)


def test_a_new_round_sets_the_doors_as_they_began():
    game = Game(map=GATED, doors={"Gate": GATE}, rounds={})
    game.do("set_door", door="Gate", open=True)

    game.until("round_changed", phase="playing")

    assert game.column("door_changed", "open") == [True, False]


@pytest.mark.parametrize("pattern", ["point", "area", "ring"])
def test_nothing_spawns_behind_a_shut_door_until_it_opens(pattern):
    points = {"Out": {"position": [0, 0, 14], "size_x": 4}, "In": [0, 0, -14]}
    spawner = {"pattern": pattern, "auto_start": False, "ring_radius": 20}
    game = Game(spawner, map=GATED, doors={"Gate": GATE}, spawn_points=points, players=TOUGH)

    def furthest_z():
        return max(game.do("spawn") and game.last("spawned")["position"][2] for _ in range(30))

    assert furthest_z() < 10
    game.do("set_door", door="Gate", open=True)
    assert furthest_z() > 10


@pytest.mark.parametrize("pattern", ["point", "area", "ring", "offscreen", "path", "sky"])
@pytest.mark.parametrize("kind", ["runner", "grunt", "brute"])
def test_nothing_spawns_half_in_a_wall_or_on_an_island(pattern, kind):
    pillars = [box(x, z, x + 2, z + 2) for x in range(-38, 38, 5) for z in range(-38, 18, 5)]
    level = {**ISLANDS, "obstacles": ISLANDS["obstacles"] + pillars}
    points = {"A": {"position": [2, 0, 2], "size_x": 30, "size_z": 60}, "B": [0.5, 0, -9]}
    spawner = {"pattern": pattern, "auto_start": False, "ring_radius": 25}
    game = Game(spawner, map=level, spawn_points=points, players=TOUGH)
    mesh, radius_m = game.match.compiled.mesh, game.match.compiled.scenario.kinds[kind].size / 2

    for _ in range(30):
        game.do("spawn", kind=kind)

    for spot in map(mesh.nearest, game.column("spawned", "position")):
        assert mesh.island(spot) == 0
        assert mesh.clearance(spot, 1) > radius_m - 0.02


@pytest.mark.parametrize(
    ("scenario", "fault"),
    [
        ({"doors": {"Gate": {"start": [60, 0, 0], "end": [70, 0, 0]}}}, "doors.Gate: crosses no"),
        (
            {"map": {**FIELD, "links": [{"start": [0, 0, 0], "end": [60, 0, 0]}]}},
            r"links\[0\]: has an end",
        ),
        ({"map": {**FIELD, "collision": "missing.obj"}}, "missing.obj: No such file"),
        (
            {"map": LINKED, "start": [0, 0, 30], "spawn_points": {"P": [0, 0, 0]}},
            "no way to the start",
        ),
    ],
)
def test_what_does_not_fit_the_map_is_named(scenario, fault):
    with pytest.raises(ScenarioError, match=fault):
        compile_scenario(**scenario)


def test_a_request_for_an_unknown_door_names_the_known_ones():
    assert "Gate" in Game(doors={"Gate": GATE}).ask("set_door", door="Gat", open=True).reason


def test_clients_are_told_of_a_link_and_see_the_enemy_cross_it():
    game = Game.duel("runner", [0, 0, 30], map=LINKED)

    taken = game.until("link_taken", 5)
    before = game.enemies[0]["position"]
    game.restore()
    after = game.run(taken["duration"]).enemies[0]["position"]

    assert (taken["id"], taken["link"], taken["link_kind"]) == (1, 0, "drop")
    assert before[2] > 22
    assert after == pytest.approx([0, 0, 19.5], abs=0.2)
    assert game.until("player_damaged", 10)
    assert len(game.all("link_taken")) == 1


@pytest.mark.parametrize("kind", ["grunt", "brute", "spitter", "flyer"])
def test_a_player_on_unreachable_ground_stalls_no_enemy(kind):
    starts = [[0, 0, 0], [0, 0, 35]]
    game = Game.duel(kind, [0, 0, 5], map=ISLANDS, start=starts, players={"respawn": "never"})
    game.step((1, Join("far", "")))
    game.match.world._players["health"][0] = 0

    game.run(20)

    assert bool(game.all("player_damaged", seat=1)) == (kind == "flyer")
    assert bool(game.all("despawned", reason="expired")) == (kind != "flyer")


@pytest.mark.parametrize("kind", ["runner", "grunt", "brute", "flyer"])
@pytest.mark.parametrize("start", [[40.5, 0, 40.5], [40.9, 0, 0], [0, 0.9, 0]])
def test_a_player_who_starts_just_off_the_mesh_is_reached(kind, start):
    assert Game.duel(kind, [25, 0, 25], start=start).until("player_damaged", 30)


@pytest.mark.parametrize("count", [4, 24])
@pytest.mark.parametrize("kind", ["runner", "grunt", "brute", "flyer"])
def test_attackers_that_arrive_in_single_file_surround_the_player(kind, count):
    points = {f"P{n}": [0, 0, 4 + 1.5 * n] for n in range(count)}
    game = Game({"auto_start": False}, spawn_points=points, players=TOUGH)
    for point in points:
        game.do("spawn", kind=kind, point=point)

    ring = [enemy["position"] for enemy in game.run(35).enemies if enemy["state"] == "attacking"]

    bearings = sorted(math.degrees(math.atan2(x, z)) for x, _, z in ring)
    assert len(ring) >= 4
    assert np.diff([*bearings, bearings[0] + 360]).max() < 135


@pytest.mark.parametrize("kind", ["runner", "grunt", "spitter", "flyer"])
@pytest.mark.parametrize(("enemy_y", "player_y"), [(3, 0), (0, 3)])
def test_enemies_on_another_floor_than_a_pacing_player_take_the_ramp(
    tmp_path, kind, enemy_y, player_y
):
    game = Game.duel(kind, [3, enemy_y, 2], map=two_floor_map(tmp_path), start=[3, player_y, 2])
    track = []
    while not game.all("player_damaged"):
        assert game.tick < 600
        game.step(game.input(x=0.4 if game.tick % 40 < 20 else -0.4))
        track.append(game.enemies[0]["position"])

    assert max(x for x, _, _ in track) > 10
    assert np.abs(np.diff(track, axis=0)[:, 1]).max() < 0.2


def test_a_player_on_the_bridge_hits_the_street_but_not_through_the_deck():
    mesh = town()
    deck, below = bridge_and_street(mesh)
    street = mesh.raycast(mesh.nearest(below), below[0], below[2] + 18)[1:]
    scenario = {"map": str(REPO / "bench/peers/maps/town.obj"), "start": deck, "kinds": POST}
    open_street, under = (Game.duel("spawner", at, **scenario) for at in (street, below))

    assert flat_gap(street, below) > 15
    assert shoot(open_street, np.add(street, (0, 1, 0)).tolist())
    assert shoot(open_street, pitch=0)
    assert not shoot(open_street, np.add(street, (0, 3, 0)).tolist())
    assert not shoot(under, pitch=-90)
    assert not shoot(under, pitch=0)
    assert not under.all("player_damaged")


def test_a_shot_must_be_pitched_up_to_a_flyer_unless_it_is_left_level():
    game = Game.duel("flyer", [0, 0, 10], kinds={"flyer": POST["spawner"]})

    assert [shoot(game, pitch=degrees) for degrees in (-3, 1, 5, 9, 0)] == [0, 0, 1, 0, 1]


def test_a_collision_mesh_gives_cover_on_any_host(tmp_path):
    level = {**FIELD, "collision": obj(tmp_path / "solid.obj", wall(-5, 9, 5, 9, 1.2))}
    compiled = Game.duel("spawner", [0, 0, 10], map=level, kinds=POST).match.compiled
    (tmp_path / "solid.obj").unlink()
    game = Game(
        compiled=compiled_from_bytes(
            compiled.to_bytes(), NavMesh.from_bytes(compiled.mesh.to_bytes())
        )
    )
    game.do("spawn", kind="spawner", point="P")

    assert not shoot(game, [0, 0.8, 10])
    assert shoot(game, [0, 1.6, 10])


def test_a_spitter_whose_line_is_blocked_closes_in(tmp_path):
    level = {**FIELD, "collision": obj(tmp_path / "solid.obj", wall(-5, 4, 5, 4, 3))}
    game = Game.duel("spitter", [0, 0, 12], map=level)

    game.until("player_damaged", 10)

    assert game.enemies[0]["position"][2] <= 4


def test_bots_fight_from_a_ledge_and_any_tick_restores_to_the_same_future(tmp_path):
    faces = floor(-9, -9, 9, 0, 3), floor(-9, 1, 9, 30)
    links = [{"start": [-6, 0, 1.2], "end": [-6, 3, -0.2], "kind": "ladder"}]
    spawner = {"type": "waves", "enemies": ["grunt", "flyer", "brute", "runner"], "rate": 2}
    compiled = compile_scenario(
        map={"file": obj(tmp_path / "ledge.obj", faces), "links": links},
        start=[0, 3, -1],
        spawn_points={"Street": [0, 0, 12]},
        doors={"Fence": {"start": [-9, 0, 6], "end": [2, 0, 6], "height": 1}},
        directors=[spawner],
    )
    sim, shots, names = Sim(compiled, 1, 1), [], set()
    for _ in range(600):
        twin, commands = Match.restore(compiled, sim.match.checkpoint()), sim.commands()
        assert twin.step(commands).events == sim.match.step(commands).events
        assert twin.state_hash() == sim.match.state_hash()
        shots += [
            event["hit"] is not None for event in sim.named_events() if event["event"] == "fired"
        ]
        names |= {event["event"] for event in sim.named_events()}

    assert "link_taken" in names
    assert np.mean(shots) > 0.9
