import json
import textwrap
from functools import cache
from pathlib import Path

from hordehost_director.loading.loader import load_compiled

GAME = Path(__file__).parent / "game" / "scenario.yaml"
RULES = """
from dataclasses import dataclass
from hordehost_director.rules import Layout, Rules
rules = Rules("test", dataclass(type("State", (), {})))
@rules.map_generator
def made(layout, %s):
%s
"""


@cache
def game():
    return load_compiled(GAME)


def generating(folder, body, pieces=(), parameters="n=0", map=(), **scenario):
    """A scenario whose generator has that body, which begins on line 7 of its rules."""
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    (folder / "rules.py").write_text(RULES % (parameters, body))
    settings = {"generator": "made", "pieces": dict(pieces), **dict(map)}
    (folder / "a.json").write_text(json.dumps({"map": settings, "rules": "rules.py", **scenario}))
    return load_compiled(folder / "a.json")
