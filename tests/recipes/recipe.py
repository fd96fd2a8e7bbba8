"""A recipe from the docs, as a room that a test plays."""

import json
import re
from pathlib import Path

from ruamel.yaml import YAML

from hordehost_director.testing import Room
from tests.match.game import FIELD

DOCS = Path(__file__).parents[2] / "docs"
OWN_DIRECTOR = {"type": "rules", "name": "Own", "entrance_time": 0}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def play_recipe(name, folder, seated=1, **scenario):
    """The room, and then each player. It is on an open field with one director, by default."""
    page = DOCS / "recipes" / f"{name}.md"
    source = blocks(DOCS / "recipes.md", "python") + blocks(page, "python")
    (folder / "rules.py").write_text("\n\n".join(source), encoding="utf-8")
    usual = {"map": FIELD, "start": [0, 0, 0], "directors": [OWN_DIRECTOR], "rules": "rules.py"}
    printed = YAML(typ="safe").load("".join(blocks(page, "yaml"))) or {}
    (path := folder / "scenario.json").write_text(json.dumps(usual | printed | scenario))
    return (room := Room(path)), *room.join_many(seated)


def column(events, field):
    return [event[field] for event in events]
