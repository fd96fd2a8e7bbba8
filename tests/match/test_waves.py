import itertools

import pytest

from tests.match.game import Game, wave

FAR = {"spawn_points": {"P": [30, 0, 30]}}


def game_of(**spawner):
    """Enemies hold still, far from the player, until the test removes them."""
    return Game({"behavior": "hold", **spawner}, **FAR)


def test_rule_1_a_start_waits_for_the_first_delay():
    game = game_of(waves=[wave(delay=3)], auto_start=False).run(5)
    assert game.status()["phase"] == "idle"

    game.do("start")
    started_tick = game.tick

    assert game.last("spawner_changed", phase="waiting")["next_tick"] == started_tick + 60
    assert game.until("wave_started")["tick"] == started_tick + 60


def test_rule_2_spawns_follow_their_gaps_divided_by_the_pace():
    entries = [{"kind": "grunt", "count": 2}, {"kind": "runner", "count": 1, "gap": 0.5}]
    waves = [{"delay": 1, "gap": 1, "enemies": entries}]
    game = game_of(waves=waves, curve="stepped", waves_to_run=4, lifetime=0.1).run(20)

    def times(number):
        start = game.last("wave_started", wave=number)["tick"]
        return [(tick - start) / 20 for tick in game.column("spawned", "tick", wave=number)]

    assert times(1) == [0, 1, 1.5]
    assert times(4) == [0, 0.8, 1.6, 2.4, 2.8, 3.2]


@pytest.mark.parametrize(("spawners", "waves"), [(2, 0), (9, 2), (1, 2)])
def test_rule_3_max_alive_holds_the_clock_and_later_spawns_keep_their_gaps(spawners, waves):
    game = game_of(max_alive=spawners, waves=[wave(4, delay=1, gap=1, max_alive=waves)]).run(9.9)
    game.do("despawn_all")

    assert game.run(3).column("spawned", "t") == [1, 2, 10, 11]


def test_rule_3_a_max_alive_of_zero_is_no_cap():
    assert len(game_of(max_alive=0, waves=[wave(100, gap=0)]).run(1).enemies) == 100


def test_rule_4_by_default_the_next_delay_starts_when_the_wave_is_cleared():
    game = game_of(waves=[wave(2, delay=1, gap=1), wave(delay=2)], lifetime=5).run(20)

    assert game.column("wave_cleared", "t") == [7, 14]
    assert game.column("wave_started", "t") == [1, 9]


def test_rule_4_on_a_timer_waves_overlap_and_each_is_cleared_by_itself():
    game = game_of(waves=[wave(2, delay=1, gap=1), wave(delay=2)], advance="timer").run(5)
    assert game.column("wave_started", "t") == [1, 4]

    game.do("despawn", id=3)
    assert (game.column("wave_cleared", "wave"), game.all("all_waves_done")) == ([2], [])
    game.do("despawn_all")
    assert (game.column("wave_cleared", "wave"), len(game.all("all_waves_done"))) == ([2, 1], 1)


def test_rule_5_a_wave_is_cleared_once_all_are_out_and_gone():
    game = game_of(waves=[wave(3, delay=1, gap=2, name="Trio")]).run(1)
    for reason in ("killed", "escaped", "cleared"):
        assert not game.all("wave_cleared")
        game.do("despawn_all", reason=reason)
        game.run(1.95)

    assert game.all("wave_cleared", name="Trio", waves=1, killed=1, escaped=2, seconds=4.1)
    assert game.all("all_waves_done", waves=1, killed=1, escaped=1, seconds=5.1)
    assert (game.status()["phase"], game.status()["running"]) == ("done", False)


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 2),
        ({"waves_to_run": 1}, 1),
        ({"waves_to_run": 5}, 5),
        ({"loop": True, "waves_to_run": 3}, 3),
    ],
)
def test_rule_6_a_run_is_the_table_or_waves_to_run(settings, count):
    game = game_of(waves=[wave(), wave()], lifetime=1, **settings).run(10)

    assert game.column("wave_started", "waves") == [count] * count
    assert game.column("all_waves_done", "waves") == [count]


@pytest.mark.parametrize(
    "settings", [{"loop": True}, {"waves": {"loop": True, "waves": [wave(10)]}}]
)
def test_rule_6_a_loop_never_ends_and_keeps_getting_harder(settings):
    game = game_of(**{"waves": [wave(10)], "curve": "steady", "lifetime": 1} | settings).run(40)

    assert game.column("wave_started", "total", waves=0)[:4] == [10, 12, 13, 15]
    assert not game.all("all_waves_done")


@pytest.mark.parametrize(("delay", "starts"), [(3, [1, 6, 11]), (-1, [1]), ("never", [1])])
def test_rule_7_restart_delay_starts_again_from_wave_one(delay, starts):
    game = game_of(waves=[wave(delay=1)], lifetime=1, restart_delay=delay).run(12)

    assert game.column("wave_started", "t", wave=1) == starts


def test_a_script_keeps_its_times_and_count_on_any_curve_but_not_its_health():
    script = [{"at": 2, "kind": "brute", "look": "neon"}, {"at": 0.5, "kind": "grunt"}]
    game = game_of(waves=[wave(0), wave(9, script=script)], curve="steep").run(5)

    start = game.last("wave_started", wave=2, total=2)["tick"]
    assert [(e["tick"] - start, e["health"], e["look"]) for e in game.all("spawned")] == [
        (10, 52, "toy"),
        (40, 256, "neon"),
    ]


def test_the_curve_the_entry_and_the_three_scales_multiply():
    entry = {"kind": "grunt", "health": 2, "speed": 0.5}
    scales = {"health_scale": 3, "speed_scale": 4, "damage_scale": 2}
    waves = [wave(0), {"delay": 0, "enemies": [entry]}]
    game = Game({"waves": waves, "curve": "steady", **scales}, spawn_points={"P": [0, 0, 3]})

    assert game.until("player_damaged")["amount"] == 10 * 1.05 * 2
    assert game.all("spawned", health=269, speed=5.41)


def test_endless_empty_waves_take_a_tick_each():
    assert len(game_of(waves=[wave(0)], loop=True).run(1).all("wave_cleared")) == 21


@pytest.mark.parametrize("tick_rate", [7, 20, 60])
def test_a_trickle_keeps_its_rate_at_any_tick_rate(tick_rate):
    game = Game({"rate": 3.05, "max_alive": 0, "lifetime": 1}, tick_rate=tick_rate, **FAR).run(10)

    assert len(game.all("spawned", wave=0)) == 31


def test_a_trickle_takes_its_kinds_in_turn_climbs_the_curve_and_ends_at_its_total():
    mix = {"enemies": "grunt, brute", "trickle_step": 2, "total": 5, "curve": "steady"}
    game = game_of(pattern="trickle", waves=[wave()], lifetime=1, **mix).run(10)

    assert game.column("spawned", "health") == [40, 200, 45, 224, 50]
    assert (game.status()["phase"], game.all("wave_started")) == ("done", [])


def test_a_trickle_earns_no_burst_at_max_alive():
    game = game_of(max_alive=3).run(9.9)
    game.do("despawn_all")

    assert game.run(3).column("spawned", "t")[3:] == [10, 11, 12]


def test_a_full_room_makes_spawns_wait_and_loses_none():
    game = Game({"waves": [wave(6, gap=0)], "lifetime": 25}, max_enemies=3, **FAR)

    assert len(game.run(24).enemies) == 3
    game.until("wave_cleared")
    assert len(game.all("spawned")) == 6


def test_a_status_is_sent_on_change_and_at_most_five_times_a_second():
    game = game_of(waves=[wave(40, gap=0.05, name="Rush")], max_alive=0).run(10)

    for name in ("spawner_changed", "pool_changed"):
        ticks = game.column(name, "tick")
        assert {b - a for a, b in itertools.pairwise(ticks)} == {4}
        assert ticks[-1] < 45
    counts = {"alive": 40, "wave_alive": 40, "spawned": 40, "total": 40, "spawned_total": 40}
    assert game.all("spawner_changed", phase="clearing", name="Rush", curve="flat", **counts)
