"""A recipe from the docs, as a game that a test plays."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from tests.match.game import Game

DOCS = Path(__file__).parents[2] / "docs"
OWN_DIRECTOR = {"type": "rules", "name": "Own", "entrance_time": 0}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def play_recipe(name, folder, **scenario):
    """On an open field with one director, unless the recipe or `scenario` says otherwise."""
    page = DOCS / "recipes" / f"{name}.md"
    source = blocks(DOCS / "recipes.md", "python") + blocks(page, "python")
    (rules := folder / "rules.py").write_text("\n\n".join(source), encoding="utf-8")
    printed = YAML(typ="safe").load("".join(blocks(page, "yaml"))) or {}
    return Game(**{"directors": [OWN_DIRECTOR], "rules": str(rules), **printed, **scenario})
