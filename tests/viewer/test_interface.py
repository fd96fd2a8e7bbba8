"""What `ui` puts in properties, and what it lets a player do."""

import json
import re

import pytest

from hordehost_director.rules import Card, ui
from hordehost_director.testing import Refusal, Room
from tests.recipes.recipe import DOCS, blocks
from tests.viewer.browser import KEEP


@pytest.fixture
def room():
    return Room(KEEP)


def test_a_price_is_taken_only_from_one_who_is_near_and_has_it(room):
    ann, bo = room.join("Ann"), room.join("Bo")
    room.game.player(bo.seat).teleport((20, 0, 0))
    room.move()

    with pytest.raises(Refusal, match="too far away"):
        bo.send("open_chest")
    ann.send("open_chest")
    with pytest.raises(Refusal, match="Not enough gold"):
        ann.send("open_chest")

    assert (ann.props["gold"], bo.props["gold"]) == (250, 1000)


def test_a_party_pays_from_the_rooms_property_if_the_player_has_none(room):
    ann = room.join("Ann")
    room.game.props["gold"], ann.props["gold"] = 800, None

    ann.send("open_chest")

    assert (room.game.props["gold"], "gold" in ann.props) == (50, False)


def test_an_action_cannot_be_aimed_beyond_its_reach(room):
    ann = room.join("Ann")

    with pytest.raises(Refusal, match="too far away"):
        ann.send("build", position=[0, 0, -7], yaw=0)
    ann.send("build", position=[0, 0, -5], yaw=0)

    assert len(room.game.objects("wall")) == 1


def test_a_card_is_picked_once_and_only_by_whom_it_was_offered_to(room):
    ann, bo = room.join("Ann"), room.join("Bo")
    ann.send("open_chest")

    for player, card in ((bo, "might"), (ann, "everything")):
        with pytest.raises(Refusal, match="not on offer"):
            player.send("take", card=card)
    ann.send("take", card="might")
    with pytest.raises(Refusal, match="not on offer"):
        ann.send("take", card="haste")


def test_a_prompt_stays_in_its_level_and_goes_with_its_object(room):
    ann = room.join("Ann")
    wall = room.game.place("wall", (0, 0, 2))
    ui(room.game).prompt("gate", "Mend", "open_gate", wall)
    ann.send("open_gate")

    room.game.object(wall.id).remove()
    with pytest.raises(Refusal, match="too far away"):
        ann.send("open_gate")
    ann.send("go", level="cellar")
    room.until("travel_changed", phase="playing")

    assert (ui(room.game).shows("chest"), ui(room.game).shows("wall")) == (False, True)


def test_what_is_at_a_position_is_removed_by_a_travel_to_the_same_level(room):
    ann = room.join("Ann")
    ui(room.game.player(ann.seat)).objective("Dig here", at=(1, 0, 1), name="dig")
    ui(room.game).objective("Follow Ann", at=room.game.player(ann.seat), name="follow")

    ann.send("go", level="keep")
    room.until("travel_changed", phase="playing")

    assert {"ui.chest", "ui.follow"} & {*room.game.props} == {"ui.follow"}
    assert room.events("player_property", key="ui.dig")[-1]["value"] is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda it: it.action("a", "A", "heel", "H"), "'heel' is not defined"),
        (lambda it: it.action("a", "A", "heal", "W"), "key should be a digit"),
        (lambda it: it.action("a", "A", "go", "G", args={"lvl": 1}), "'lvl' is not defined"),
        (lambda it: it.action("a", "A", "build", "B", preview="wal"), "'wal' is not defined"),
        (lambda it: it.objective("x" * 201), "text should be text of up to 200"),
        (lambda it: it.objective("Go", at="Gate"), "at should be three numbers"),
        (lambda it: it.choice("c", "C", "take", []), "cards should be 1 to 9"),
        (lambda it: it.choice("c", "C", "take", [Card(1, "One")]), "a card's value should be"),
        (lambda it: it.choice("c", "C", "heal", [Card("a", "A")]), "'card' is not defined"),
        (lambda it: it.use("chest"), "write ui(player)"),
    ],
)
def test_a_mistake_is_named_when_the_element_is_described(room, call, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        call(ui(room.game))


def test_the_manuals_code_runs(tmp_path):
    page = DOCS / "interface.md"
    source = blocks(DOCS / "rules.md", "python")[:1] + blocks(page, "python")
    (tmp_path / "rules.py").write_text("\n".join(source))
    scenario = "map: {outline: [[-9, -9], [9, -9], [9, 9], [-9, 9]]}\nrules: rules.py\n"
    (tmp_path / "keep.yaml").write_text(f"{scenario}start: [3, 0, 2]\n{blocks(page, 'yaml')[0]}")
    room = Room(tmp_path / "keep.yaml")
    ann = room.join("Ann")
    ann.props["gold"] = 900

    described = room.events("room_property", key="ui.chest")[0]["value"]
    ann.send("open_chest")
    ann.send("build", position=[0, 0, 0], yaw=90)
    ann.send("upgrade", card="haste")

    assert described == json.loads(blocks(page, "json")[0])
    assert ann.props["gold"] == 50
    assert room.emitted("ui.notice") == [{"text": "Ann opened the chest", "tone": "good"}]
