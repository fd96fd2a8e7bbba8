import pytest

from hordehost_director.directors.clock.settings import ClockSettings, Recruit
from hordehost_protocol.messages import Frame
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import empty_table
from tests.directors.table import decided, directed, fault_of, is_share
from tests.match.game import Game, snapshot_of

DEFAULTS = ClockSettings(type="clock")
BRISK = {"quiet": 10, "warning": 4, "max_roamers": 0, "behavior": "hold", "ring_radius": 30}


def wave_of(game, number):
    return game.column("spawned", "kind", wave=number)


def test_quiet_warning_attack_and_quiet_only_once_the_wave_is_dead():
    game = directed("clock", BRISK).run(100)
    first, second = game.column("spawned", "id")
    game.do("despawn", id=first, reason="killed")
    game.run(10).do("despawn", id=second)

    turns = [(event["phase"], event["t"]) for event in game.run(1).all("clock_changed")]
    assert [phase for phase, _ in turns] == ["quiet", "warning", "attack", "quiet"]
    assert [t for _, t in turns] == pytest.approx([0, 10, 14, 110.2], abs=0.25)
    assert [(e["killed"], e["escaped"]) for e in game.all("wave_cleared")] == [(1, 1)]


def test_a_wave_is_not_dead_while_its_children_live():
    settings = {**BRISK, "roster": {"splitter": {"cost": 2}}}
    game = directed("clock", settings, players={"weapon": {"auto_aim": True, "range": 99}})
    game.until("spawned")
    while not game.all("enemy_died"):
        game.step(game.input(fire=True))

    assert game.run(10).last("clock_changed")["phase"] == "attack"
    game.do("despawn_all")
    assert game.run(1).last("clock_changed")["phase"] == "quiet"


def test_a_wave_that_turns_while_the_party_is_away_is_waiting_when_it_returns():
    game = directed("clock", {**BRISK, "max_roamers": 3, "roam_every": 1, "fleet": 3})
    game.do("set_away")

    assert not game.run(60).all("spawned")
    assert game.column("clock_changed", "phase") == ["quiet", "warning", "attack"]
    game.restore()
    game.do("set_away", away=False)
    assert wave_of(game.run(5), 1) == ["chaser"] * 6
    assert game.column("wave_started", "wave") == [1]
    assert game.column("party_changed", "away") == [True, False]


def test_leaving_in_the_middle_of_a_wave_neither_cancels_nor_restarts_it():
    game = directed("clock", {**BRISK, "fleet": 4})
    game.until("spawned")
    game.run(1).do("set_away")
    out = len(wave_of(game, 1))

    assert len(wave_of(game.run(60), 1)) == out < 8
    game.do("set_away", away=False)
    assert len(wave_of(game.run(10), 1)) == 8


def test_strength_comes_from_the_fleet_and_more_slowly_from_the_wave():
    assert [DEFAULTS.strength(*at) for at in ((4, 1), (5, 1), (4, 2))] == [8, 10, 8.75]


def test_the_fleet_is_the_party_until_a_request_sets_it():
    game = directed("clock", {**BRISK, "lifetime": 1}, seated=3)
    assert game.until("wave_started")["total"] == 6

    game.do("set_fleet", ships=10)
    game.restore()
    game.until("wave_cleared", wave=2)

    assert wave_of(game, 2) == ["lancer"] * 6 + ["chaser"] * 2
    game.do("set_fleet")
    assert game.until("wave_started")["total"] == 7


def test_strength_is_spent_on_the_most_expensive_eligible_kind_first():
    roster = {"a": Recruit(), "c": Recruit(cost=7, min_strength=20), "b": Recruit(cost=3)}
    settings = ClockSettings(type="clock", roster=roster)
    cheap = ClockSettings(type="clock", roster={"a": Recruit(cost=0.1)})

    assert [*settings.compose_wave(19).items()] == [("b", 6), ("a", 1)]
    assert [*settings.compose_wave(25).items()] == [("c", 3), ("b", 1), ("a", 1)]
    assert settings.compose_wave(0) == {"a": 1}
    assert cheap.compose_wave(0.3) == {"a": 3}


def test_the_first_waves_of_a_full_party_are_all_chasers():
    game = directed("clock", {**BRISK, "lifetime": 1}, seated=4).run(90)

    assert [{*wave_of(game, n)} for n in (1, 2, 3)] == [{"chaser"}] * 3
    assert "lancer" in wave_of(game, 4)


def test_a_quarter_of_the_roamers_are_lancers():
    settings = {"quiet": 9999, "roam_every": 0.2, "lifetime": 0.2}

    kinds = directed("clock", settings, tick_rate=5).run(300).column("spawned", "kind")

    assert is_share([kind == "lancer" for kind in kinds], 0.25, at_least=1000)


def test_a_big_wave_waits_at_max_alive():
    game = directed("clock", {**BRISK, "fleet": 500, "gap": 0, "max_alive": 40}).run(30)

    assert len(game.all("spawned")) == 40
    assert decided(game, "wait")[-1].reason == "it is at max_alive"


def all_that_clients_get(game, seconds):
    match, told = game.match, [game.match.compiled.public]
    for _ in range(seconds * 20):
        game.step()
        told += [
            match.timeline.events,
            snapshot_of(match, match.world.table),
            match.truth().checksum(),
        ]
    return told


@pytest.mark.parametrize(("setting", "seconds"), [("quiet", 11), ("warning", 21)])
def test_no_message_tells_a_short_wait_from_a_long_one(setting, seconds):
    short, long = (directed("clock", {**BRISK, setting: wait}) for wait in (12, 500))

    assert all_that_clients_get(short, seconds) == all_that_clients_get(long, seconds)
    assert short.last("clock_changed")["phase"] == setting
    assert all_that_clients_get(short, 2) != all_that_clients_get(long, 2)


def test_the_alert_has_no_digits():
    alerts = directed("clock", BRISK).run(15).column("clock_changed", "alert")

    assert alerts == ["", "Hostiles inbound", ""]
    for text in ("In 5 seconds", "\N{FULLWIDTH DIGIT FIVE}"):
        assert "no digits" in fault_of("clock", alert=text)


def test_a_late_joiner_gets_a_throb_whose_period_never_changes():
    game = directed("clock", {**BRISK, "warning": 20}).run(11)
    replica, throbs = Replica(game.match.compiled.public), []
    replica.load(snapshot_of(game.match, empty_table()))
    for tick in range(240, 240 + 24 * 10):
        replica.advance(Frame(*[None] * len(Frame._fields))._replace(tick=tick))
        throbs.append(replica.clocks["clock"]["throb"])

    assert throbs[:13] == pytest.approx([n / 12 for n in range(13)], abs=1e-9)
    assert throbs[24:] == pytest.approx(throbs[:-24], abs=1e-9)
    assert replica.spawners["clock"]["next_in"] is None


def test_its_waves_count_in_a_round():
    game = directed("clock", {**BRISK, "lifetime": 1}, rounds={"waves": 2})

    assert game.until("round_changed", phase="victory")["waves_cleared"] == 2


def test_a_request_for_another_type_of_director_is_refused():
    assert Game({}).ask("set_fleet", ships=2).reason == "the room has no `clock` director"
    assert "no min_strength" in fault_of("clock", roster={"chaser": {"min_strength": 1}})
