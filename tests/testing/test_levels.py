"""`check` and `sim` with levels, saves and options."""

import json

import pytest

from hordehost_director.testing import Room
from hordehost_protocol.errors import UserError
from tests.match.game import FIELD
from tests.nav.maps import box
from tests.scenario.test_commands import run

LEVELS = {"cave": {"map": {"outline": box(90, 90, 99, 99)}}, "roof": {"map": FIELD}}


@pytest.fixture
def game(rules_file, tmp_path):
    def write(source, **scenario):
        fields = {"map": FIELD, "rules": rules_file(source), "levels": LEVELS, **scenario}
        (path := tmp_path / "game.json").write_text(json.dumps(fields))
        return path

    return write


def test_check_goes_to_levels_that_bots_do_not_reach_and_says_that_it_did(game):
    path = game("rules.on_level_start(lambda game: {'game': 1, 'cave': 2}[game.level])")

    with pytest.raises(UserError, match=r"KeyError: 'roof'\n.*taken the room to the level 'roof'"):
        run(f"check {path} --seconds 1")


def test_check_finds_what_differs_only_in_a_later_level_and_after_a_save(game):
    source = """
        import random

        @rules.on_level_start
        def save(game):
            if game.level == "roof":
                game.suspend()

        rules.on_resume(lambda game: game.emit("e", n=random.random()))
    """
    assert "two runs differ at tick 84, in the events" in run(f"check {game(source)} --seconds 2")


def test_a_game_that_travels_and_saves_passes(game):
    source = "rules.every(1.5)(lambda game: game.suspend() if game.time < 2 else game.travel())"
    (found,) = json.loads(run(f"check {game(source)} --seconds 2 --json"))["files"]

    assert (found["warnings"], "2 more levels" in found["summary"]) == ([], True)


GENERATOR = """
    @rules.map_generator
    def field(layout):
        layout.outline(layout.circle((0, 0, 0), layout.random.uniform(20, 30) + {}, sides=8))
"""


def test_check_generates_each_map_again(game):
    source = GENERATOR.format("__import__('random').random()")
    path = game(source, levels={"field": {"map": {"generator": "field"}}})

    assert "two runs differ at tick 22, in the events" in run(f"check {path} --seconds 1")


def test_a_tests_room_plays_on_generated_maps_and_moves_at_any_tick_of_a_travel(game):
    def play(meddle):
        room = Room(game(GENERATOR.format(0), map={"generator": "field"}))
        ann = room.join()
        assert room.game.phase == "playing"
        room.game.travel()
        for _ in range(5):
            meddle(room)
            room.advance()
        ann.walk_to((9, 0, 9))
        return room.events()

    events = play(Room.move)
    assert len({it["scenario"]["mesh"] for it in events if it["event"] == "level_changed"}) == 2
    assert events == play(lambda room: None)


def test_a_profile_goes_on_in_the_next_level(game):
    levels = {"cave": LEVELS["cave"] | {"directors": [{"type": "waves", "name": "Bats"}]}}
    path = game("rules.on_start(lambda game: game.travel('cave'))", levels=levels)
    profile = json.loads(run(f"sim {path} --seconds 1 --profile --json"))["profile"]
    calls = {cost["name"]: cost["calls"] for cost in profile["systems"]}

    assert calls["world"] == calls["director Bats"] == 20


def test_sim_gives_options_to_the_rules_and_to_its_recording(game, tmp_path):
    options = {"mode": ["easy", "hard"], "lives": {"min": 1, "max": 9}, "storm": {}}
    path = game("rules.on_start(lambda game: game.emit('o', **game.options))", options=options)
    events, recording = tmp_path / "events", tmp_path / "recording"
    chosen = "--option mode=hard --option lives=3 --option storm=true"

    run(f"sim {path} --seconds 1 {chosen} --events {events} --record {recording}")

    assert '{"mode": "hard", "lives": 3, "storm": true}' in events.read_text()
    rules = json.loads(path.read_text())["rules"]
    assert json.loads(run(f"replay {recording} --rules {rules} --json"))["verified"]
    with pytest.raises(UserError, match="from 1 to 9, not 12"):
        run(f"sim {path} --option lives=12")
