"""Replacing the rules' state as a whole."""

import json

import pytest

from hordehost_director.core.errors import RulesError
from hordehost_director.testing import Room
from tests.match.game import FIELD


def room_with(rules_file, tmp_path, source):
    (path := tmp_path / "game.json").write_text(
        json.dumps({"map": FIELD, "rules": rules_file(source)})
    )
    return Room(path)


def test_a_new_state_takes_the_place_of_the_old_and_moves_with_the_room(rules_file, tmp_path):
    source = """
        rules.on_start(lambda game: game.state.log.append("old"))

        @rules.every(1)
        def reset(game):
            game.state = State(count=7)
    """
    room = room_with(rules_file, tmp_path, source)
    room.advance(1.5)
    room.move()

    assert vars(room.game.state) == {"count": 7, "log": []}


@pytest.mark.parametrize("wrong", ["State", "None", "{'count': 1}"])
def test_a_state_of_another_type_is_refused(rules_file, tmp_path, wrong):
    source = f"@rules.every(1)\ndef reset(game): game.state = {wrong}"

    with pytest.raises(RulesError, match=r"game\.state must be a State, not"):
        room_with(rules_file, tmp_path, source).advance(1.5)
