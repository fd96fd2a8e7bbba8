from collections import Counter

from ruamel.yaml import YAML

from tests.links.blocks import STREET, level
from tests.recipes.recipe import DOCS, blocks, column, play_recipe


def test_the_swarm_pours_onto_the_roof_and_the_others_stay_below(tmp_path):
    (printed,) = blocks(DOCS / "recipes" / "climbing-swarm.md", "yaml")
    limits = YAML(typ="safe").load(printed)["map"]["auto_links"]
    town = level(tmp_path, STREET, (-8, -6, 8, 6, 0, 10), auto_links=limits)
    scenario = {"map": town, "start": [0, 10, 0], "players": {"invulnerable": True}}
    room, _ = play_recipe("climbing-swarm", tmp_path, **scenario)

    room.advance(14)

    floors = Counter((enemy.kind, round(enemy.position.y, 2)) for enemy in room.game.enemies())
    assert floors == {("swarm", 10): 80, ("grunt", 0): 6, ("brute", 0): 1}
    assert len(set(column(room.events("link_taken"), "link"))) >= 6
    room.advance(8)
    assert Counter(column(room.events("despawned"), "kind")) == {"grunt": 6, "brute": 1}
