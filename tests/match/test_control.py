import functools

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hordehost_director.requests.control import ACTIONS
from hordehost_director.scenario.spawning import ENTRANCES
from hordehost_protocol.commands import ADMIN, Away, Back, Request
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import empty_table
from tests.match.game import Game, compile_scenario, snapshot_of, wave


def game_of(**scenario):
    waves = [wave(10, delay=5, gap=1), wave(10, delay=5)]
    return Game({"waves": waves, "behavior": "hold", "position": [20, 0, 0]}, **scenario)


@pytest.mark.parametrize(
    ("control", "allowed"), [(None, [ADMIN, 0]), ("anyone", [ADMIN, 0, 1]), ("admins", [ADMIN])]
)
def test_the_scenario_says_who_may_control_but_anyone_may_read_the_catalog(control, allowed):
    game = game_of(seated=2, control=control)

    assert [seat for seat in (ADMIN, 0, 1) if game.ask("stop", seat).ok] == allowed
    found = game.ask("catalog", 1, kind="effect", tag="zombies").result["entries"]
    assert [entry["id"] for entry in found] == ["dirt"]


def test_a_resent_request_is_carried_out_once():
    game, request = game_of(), (0, Request(1, "spawn"))
    game.step(request, request)
    game.step(request)

    assert len(game.enemies) == 1


def test_stop_leaves_enemies_out_and_reset_takes_them_back():
    game = game_of().run(6)
    game.do("stop")
    assert (len(game.run(5).enemies), game.status()["phase"]) == (2, "stopped")

    game.do("reset")
    assert game.column("despawned", "reason") == ["reset"] * 2
    assert (game.status()["phase"], game.status()["wave"], game.enemies) == ("idle", 0, [])
    assert not game.run(10).all("wave_cleared")


def test_enemies_from_before_a_start_do_not_count_for_the_new_wave():
    game = Game({"waves": [wave()], "behavior": "hold"})
    game.do("start")
    game.do("despawn", id=1)
    assert not game.all("wave_cleared")

    game.do("despawn", id=2)
    assert game.all("wave_cleared")


def test_next_wave_skips_a_wait_and_nothing_else():
    game = game_of()
    game.do("next_wave")

    assert game.last("wave_started")["tick"] == game.tick
    assert game.ask("next_wave").reason == "S is not waiting for a wave"


def test_spawn_brings_one_enemy_now_outside_any_wave():
    game = game_of(spawn_points={"A": [1, 0, 9], "B": [2, 0, 9]})

    result = game.do("spawn", kind="runner", point="B", look="neon", health=2, speed=0.5)

    asked = {"position": [2, 0, 9], "look": "neon", "health": 40, "speed": 2.6}
    assert game.all("spawned", id=result["id"], wave=0, tick=game.tick, **asked)


def test_prewarm_tops_a_kind_up_within_the_rooms_limit():
    game = game_of(max_enemies=10)

    assert [game.do("prewarm", kind="brute", count=n)["created"] for n in (4, 6, 6)] == [4, 2, 0]
    assert "max_enemies" in game.ask("prewarm", kind="grunt", count=5).reason


def test_pattern_and_effect_change_from_the_next_spawn_and_the_curve_from_the_next_wave():
    game = game_of().run(5)
    game.do("set_pattern", pattern="sky")
    game.do("set_curve", curve="steep")
    game.restore()
    assert game.until("spawned", pattern="sky")["effect"] == "impact"

    game.do("set_effect", effect="beam")
    assert game.until("spawned")["effect"] == "beam"
    game.run(10).do("despawn_all")
    assert game.until("wave_started")["total"] == 14
    assert game.status().items() >= {"pattern": "sky", "effect": "beam", "curve": "steep"}.items()


def test_new_waves_wait_for_the_next_start_even_across_a_restore():
    game = game_of()
    game.do("set_waves", waves={"contract": "x", "values": {"waves": [wave(3, maxAlive=1)]}})
    game.restore()
    assert game.until("wave_started")["total"] == 10

    game.do("start")
    assert game.last("wave_started")["total"] == 3


def test_a_bad_table_is_refused_by_wave_and_field_and_the_old_one_stays():
    game = game_of()

    reason = game.ask("set_waves", waves=[wave(), wave(kind="grunnt")]).reason

    assert reason.startswith("waves[1].enemies[0].kind (in wave 2): 'grunnt' is not defined; did")
    game.do("start")
    assert game.until("wave_started")["total"] == 10


@pytest.mark.parametrize(
    ("action", "args", "reason"),
    [
        ("strat", {}, "did you mean 'start'?"),
        ("start", {"spawner": "T"}, "'T' is not defined; choose from S"),
        ("set_effect", {"effect": "fog"}, "choose from auto, beam, dirt"),
        ("set_pattern", {"pattern": "path"}, "needs two or more spawn points"),
        ("set_sync", {"interval": 0}, "interval: should be greater than or equal to 0.25"),
        ("catalog", {"kind": "hat"}, "choose from curve, director"),
        ("set_waves", {"waves": [wave()] * 1000}, "at most 2,000 values"),
        ("set_waves", {"waves": [wave(points="P," * 9999)]}, "at most 2,000 values"),
    ],
)
def test_a_refusal_names_its_cause(action, args, reason):
    assert reason in game_of(spawn_points={"P": [0, 0, 9]}).ask(action, **args).reason


def test_a_player_who_floods_is_refused_for_a_while_and_others_are_not():
    game = game_of(seated=2)
    game.step(*((1, Request(n, "catalog")) for n in range(1, 101)), (0, Request(1, "stop")))

    assert [reply.ok for _, reply in game.match.timeline.replies] == [True] * 25 + [False] * 75 + [
        True
    ]
    game.run(1).step((1, Request(101, "catalog")))
    assert game.match.timeline.replies[0][1].ok


def test_a_late_joiner_learns_the_spawners_the_pool_the_round_and_the_sync_settings():
    game = game_of(rounds={"time_limit": 60})
    game.do("set_sync", interval=0.5)
    game.do("set_sync", tolerance=3)
    game.run(3.9).do("spawn")
    game.restore()

    replica = Replica(game.match.compiled.public)
    replica.load(snapshot_of(game.match, empty_table()))

    assert replica.sync.items() >= {"interval": 0.5, "tolerance": 3, "grace": 1.5}.items()
    assert (replica.spawners["S"]["phase"], replica.spawners["S"]["next_in"]) == ("waiting", 3.95)
    assert (replica.round["phase"], replica.round["ends_in"]) == ("playing", 58.95)
    assert (replica.pool["active"], game.match.sync.interval) == (1, 0.5)


@functools.cache
def fuzzed_stage():
    directors = [
        {"type": "waves", "name": "S", "waves": [wave(3, gap=0.1), wave(2)], "advance": "timer"},
        {"type": "waves", "name": "T", "pattern": "ring", "rate": 10, "lifetime": 0.5},
    ]
    points = {"A": {"position": [0, 0, 5], "size_x": 3}, "B": [9, 0, 9]}
    return compile_scenario(directors=directors, spawn_points=points, max_enemies=12)


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats()
    | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["waves", "values", "enemies", "kind", "x"]), inner)
    ),
    max_leaves=5,
)
LIKELY = {
    "spawner": ["S", "T"],
    "kind": ["grunt", "brute"],
    "point": ["A", "B"],
    "look": ["neon"],
    "id": range(1, 12),
    "count": [0, 3, 50],
    "reason": ["killed", "cleared"],
    "pattern": list(ENTRANCES),
    "effect": ["auto", "beam"],
    "curve": ["steep"],
    "waves": [[wave(0)], {"loop": True, "waves": [wave(50_000, gap=0)]}],
}


@st.composite
def requests(draw):
    action = draw(st.sampled_from(list(ACTIONS)))
    fields = ACTIONS[action].model_fields
    args = {name: draw(st.sampled_from(LIKELY[name])) for name in fields if name in LIKELY}
    if draw(st.integers(0, 3)) == 0:
        args[draw(st.sampled_from([*fields, "other"]))] = draw(JUNK)
    return Request(1, action, args)


@settings(max_examples=120)
@given(st.lists(requests() | st.sampled_from([Away(), Back()]), min_size=10, max_size=30))
def test_any_request_is_answered_a_refused_one_changes_nothing_and_the_books_hold(commands):
    game = Game(compiled=fuzzed_stage())
    for command in commands:
        twin = type(game.match).restore(game.match.compiled, game.match.checkpoint())
        sent = [(ADMIN if isinstance(command, Request) else 0, command)]
        game.step(*sent)
        replies = [reply for _, reply in game.match.timeline.replies]
        twin.step([] if replies and not replies[0].ok else sent)

        assert len(replies) == isinstance(command, Request)
        assert msgpack.packb(replies)
        assert twin.state_hash() == game.match.state_hash()
        states = [director.spawner.state for director in game.match.directors.values()]
        assert sum(counts.alive for counts in states) == len(game.enemies) <= 12
        assert len(game.match.checkpoint()) < 20_000
