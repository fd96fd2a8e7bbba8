"""The steps of a migration.

A path names fields from the top, with dots between, and `*` stands for each item of a list or map.
It leads into arrays too. Where a part is absent or null, the step does nothing.
"""

from collections.abc import Callable
from typing import Any

from hordehost_protocol.stored.arrays import columns_of, is_packed
from hordehost_protocol.stored.formats import Fields, Step


def convert(path: str, change: Callable[[Any], Any]) -> Step:
    """Replace each value at the path by what `change` makes of it."""

    def visit(value: Any, names: list[str]) -> Any:
        if is_packed(value):
            value = columns_of(value)
        if not names:
            return change(value)
        keys = range(len(value)) if isinstance(value, list) else list(value)
        for key in keys:
            if names[0] in ("*", str(key)) and value[key] is not None:
                value[key] = visit(value[key], names[1:])
        return value

    def step(fields: Fields) -> None:
        changed = dict(visit(fields, path.split(".") if path else []))
        fields.clear()
        fields.update(changed)

    return step


def rename(path: str, /, **new_names: str) -> Step:
    """Rename fields of what is at the path, as in `rename("party", leader="host")`."""
    return convert(path, lambda old: {new_names.get(key, key): old[key] for key in old})


def drop(path: str, *names: str) -> Step:
    return convert(path, lambda old: {key: old[key] for key in old if key not in names})


def name_items(path: str, *names: str) -> Step:
    """Turn a list into fields."""
    return convert(path, lambda items: dict(zip(names, items, strict=True)))
