"""Shots, shells, slams and blasts: what is marked is what is hit."""

import pytest

from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.events import describe
from tests.kinds.duels import STURDY, armed, mark, shoot
from tests.match.game import WALLED, Game, wave

SLAMMER = {"kinds": {"slammer": {"speed": 0, "attack": "none", "slam": {}}}}
MARKS = [
    ("shooter", 10, "shot", 8),
    ("shooter_elite", 10, "shot", 14),
    ("bombardier", 15, "shell", 30),
    ("boss", 4, "slam", 40),
    ("boss", 22, "shell", 30),
    ("boss", 10, "charge", 35),
    ("mini_boss", 3, "slam", 30),
    ("mini_boss", 10, "charge", 25),
    ("charger", 8, "charge", 20),
    ("lancer", 8, "charge", 25),
    ("pouncer", 8, "pounce", 25),
    ("bloater", 1, "blast", 30),
]
each_mark = pytest.mark.parametrize(("kind", "gap", "telegraph", "damage"), MARKS)


def hits(game, since):
    return [hit["amount"] for hit in game.all("player_damaged") if hit["tick"] > since["tick"]]


@each_mark
def test_a_player_who_stays_is_hit_and_not_before_the_mark_said(kind, gap, telegraph, damage):
    game = Game.duel(kind, [0, 0, gap])
    shown = mark(game)

    hit = game.until("player_damaged")

    assert (shown["telegraph"], hit["amount"], hit["by"]) == (telegraph, damage, shown["id"])
    assert game.last("telegraph_ended", landed=True)["tick"] == shown["lands_tick"] <= hit["tick"]


@each_mark
def test_a_player_who_runs_from_a_mark_is_missed(kind, gap, telegraph, damage):
    game = Game.duel(kind, [0, 0, gap])
    shown = mark(game)

    game.play(shown["duration"] + 0.6, **({"x": 1} if shown["line"] else {"z": -1}))

    assert game.all("telegraph_ended", landed=True)
    assert not hits(game, shown)


@each_mark
def test_clearing_an_enemy_cancels_its_mark(kind, gap, telegraph, damage):
    game = Game.duel(kind, [0, 0, gap])
    shown = mark(game)

    game.do("despawn_all")

    ends = [e for e in game.run(3).events if e["event"] in ("telegraph_ended", "despawned")]
    assert [(e["event"], e.get("landed")) for e in ends] == [
        ("telegraph_ended", False),
        ("despawned", None),
    ]
    assert not hits(game, shown)


@each_mark
def test_a_restore_on_every_tick_of_an_attack_changes_nothing(kind, gap, telegraph, damage):
    game = Game.duel(kind, [0.3, 0, gap], players=STURDY)
    twin, restored_marks = game.match, set()

    for _ in range(60):
        twin = Match.restore(twin.compiled, twin.checkpoint())
        facts = [describe(row, twin.compiled.names) for row in twin.facts()]
        restored_marks |= {fact["telegraph"] for fact in facts if fact["event"] == "telegraphed"}
        game.step()
        assert twin.step().events == game.match.timeline.events
        assert twin.state_hash() == game.match.state_hash()

    assert telegraph in restored_marks
    assert damage in game.column("player_damaged", "amount")


@pytest.mark.parametrize("kind", ["shooter", "bombardier", "boss"])
def test_a_kill_on_the_last_tick_cancels_the_blow(kind):
    game = armed(kind, [0, 0, 4])
    shown = mark(game)
    game.run(shown["duration"] - 0.05)

    assert shoot(game) == shown["lands_tick"]

    assert game.column("telegraph_ended", "landed") == [False]
    assert not hits(game.run(2), shown)


def test_nothing_is_marked_during_an_entrance():
    game = Game.duel("shooter", [0, 0, 5], {"entrance_time": 1.25})

    assert mark(game)["tick"] == game.last("arrived")["tick"] >= 26


def test_a_shot_hits_only_the_first_player_on_its_line():
    game = Game.duel("shooter", [0, 0, 10], start=[[0, 0, 0], [0, 0, 1]], seated=2).run(1)

    assert game.column("player_damaged", "seat") == [1]


def test_a_shots_line_ends_at_its_range_or_at_a_wall():
    assert mark(Game.duel("shooter", [0, 0, -3]))["position"] == [0, 0, 11]
    assert mark(Game.duel("shooter", [0, 0, -3], map=WALLED))["position"] == [0, 0, 4.9]


def test_a_shooter_stands_off_and_keeps_its_rhythm():
    game = Game.duel("shooter", [0, 0, 25], players=STURDY).run(20)

    first, second, third = game.column("player_damaged", "tick")[:3]
    assert second - first == third - second == 50
    assert 10.5 < game.enemies[0]["position"][2] <= 0.8 * 14


def test_a_circle_hits_all_who_are_in_it_but_not_through_a_wall():
    starts = [[0, 0, 3], [2.9, 0, 3], [3.1, 0, 3], [0, 0, 5.5]]
    game = Game.duel("bombardier", [0, 0, -10], map=WALLED, start=starts, seated=4).run(2)

    assert game.column("player_damaged", "seat") == [0, 1]


def test_a_boss_takes_its_attacks_in_turn():
    kinds = {"boss": {"speed": 0, "charge": {"cooldown": 0}, "shell": {"cooldown": 0}}}
    game = Game.duel("boss", [0, 0, 10], kinds=kinds, players=STURDY)

    first = mark(game)
    game.play(3, x=-1)
    game.run(3)

    assert (first["telegraph"], game.all("telegraphed")[1]["telegraph"]) == ("charge", "shell")


def test_a_spawners_damage_scale_multiplies_abilities():
    game = Game.duel("slammer", [0, 0, 3], {"damage_scale": 2}, **SLAMMER)

    assert game.until("player_damaged")["amount"] == 40


def test_an_invulnerable_player_is_neither_hurt_nor_pushed():
    game = Game.duel("slammer", [0, 0, 3], players={"invulnerable": True}, **SLAMMER).run(2)

    assert game.all("telegraph_ended", landed=True)
    assert (game.player()["health"], game.player()["position"]) == (100, [0, 0, 0])


def test_a_mark_ends_when_its_enemy_expires():
    game = Game.duel("bombardier", [0, 0, 10], {"lifetime": 1}).run(3)

    assert game.column("telegraph_ended", "landed") == [False]


def test_a_marcher_goes_on_after_a_windup_longer_than_the_stuck_timeout():
    points = {name: {"position": [x, 0, 5], "group": "S"} for name, x in (("A", -5), ("B", 5))}
    kinds = {"shooter": {"shot": {"windup": 3, "cooldown": 60}}}
    spawner = {"pattern": "path", "waves": [wave(1, "shooter")]}
    game = Game(spawner, spawn_points=points, kinds=kinds, stuck_timeout=2)

    assert game.until("despawned")["reason"] == "escaped"
    assert game.column("player_damaged", "amount") == [8]


def test_more_blows_than_the_log_holds_all_land_on_one_tick():
    kinds = {"slammer": {"speed": 0, "attack": "none", "slam": {"damage": 1, "knockback": 0}}}
    waves = [{"delay": 0, "gap": 0, "enemies": [{"kind": "slammer", "count": 640}]}]
    game = Game(
        {"waves": waves, "max_alive": 0},
        seated=0,
        kinds=kinds,
        spawn_points={"P": [0, 0, 2]},
        players={**STURDY, "seats": 32},
    ).run(3)
    game.step(*((seat, Join("", str(seat))) for seat in range(32)))

    game.run(1.2)

    assert len({hit["tick"] for hit in game.all("player_damaged")}) == 1
    assert len(game.all("player_damaged")) == 640 * 32
