"""The clients' constants as a page, and as the JavaScript client's module."""

import ast
import inspect
import re
import textwrap
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from hordehost_protocol import constants

PAGE = Path("docs/client-constants.md")
JAVASCRIPT = Path("clients/js/hordehost_web/client/constants.js")

_INTRO = """\
# Client constants

The Python, JavaScript and C# clients all keep to these, and a new client should too. `make docs`
writes this page and their copies from `protocol/hordehost_protocol/constants.py`. A name that ends
in `_S` is in seconds. [dialogues.md](dialogues.md) tests a client against them."""


class Constant(NamedTuple):
    group: str
    name: str
    value: float
    doc: str


def described() -> list[Constant]:
    """Each has a docstring, and a comment starts each group."""
    source = inspect.getsource(constants)
    found = []
    for group, text in re.findall(r"^# (.+)\n((?:(?!# ).*\n)*)", source, re.MULTILINE):
        body = ast.parse(text).body
        for assignment, doc in zip(body[::2], body[1::2], strict=True):
            name = ast.unparse(assignment).split()[0]
            words = ast.literal_eval(ast.unparse(doc)).split()
            found.append(Constant(group, name, getattr(constants, name), " ".join(words)))
    return found


def render() -> str:
    parts = [_INTRO]
    for group, members in groupby(described(), lambda each: each.group):
        rows = [f"| `{name}` | {value:g} | {doc} |" for _, name, value, doc in members]
        parts += [f"## {group}", "\n".join(["| Name | Value | Meaning |", "|---|---|---|", *rows])]
    return "\n\n".join(parts) + "\n"


def render_javascript() -> str:
    lines = ["// `make docs` writes this file from the protocol's constants. Times are in ms.", ""]
    for _, name, value, doc in described():
        if name.endswith("_S"):
            name, value = f"{name[:-2]}_MS", value * 1000
        lines += textwrap.wrap(f"/** {doc} */", 100, subsequent_indent=" * ")
        lines.append(f"export const {name} = {value:g};")
    return "\n".join(lines) + "\n"
