"""What is stored changes only by a default or a migration."""

import json
from dataclasses import make_dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pytest
from pydantic import Field

from tests.formats import layouts

RECORDED = json.loads(layouts.FILE.read_text())


def test_all_that_was_stored_still_loads_and_its_layout_is_recorded():
    now = layouts.current()

    assert layouts.unmigrated(RECORDED, now) == []
    assert now == RECORDED, "run make docs"


def test_every_part_and_type_of_director_is_covered():
    paths = RECORDED["match"]["fields"]

    assert {f".directors.<{name}>.state" for name in layouts.DIRECTOR_SETTINGS} <= paths.keys()
    assert {".rules.timers.queue", ".round_manager.state.phase", ".world.players.x_m"} <= {*paths}


def state(*fields):
    return layouts.flattened(layouts.of_type(list[make_dataclass("State", fields)]))


def row(**fields):
    return layouts.flattened(layouts.of_type(NamedTuple("Row", fields.items())))


def array(*fields):
    return layouts.flattened(layouts.of_dtype(np.dtype(list(fields))))


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (state(("a", int)), state(("a", int), ("b", int)), ".*.b is new and has no default"),
        (state(("a", int, 0)), state(("b", int, 0)), ".*.a is gone"),
        (state(("a", int, 0)), state(("a", int)), ".*.a has changed: optional"),
        (state(("a", int | None)), state(("a", int)), ".*.a has changed: null"),
        (state(("a", Literal["x", "y"])), state(("a", Literal["x"])), '.*.a has changed: "y"'),
        (
            state(("a", Annotated[int, Field(le=9)])),
            state(("a", Annotated[int, Field(le=8)])),
            ".*.a has changed: its max is tighter",
        ),
        (row(a=int, b=int), row(b=int, a=int), ".0:a is gone"),
        (row(a=int), row(a=int, b=int), ".1:b is new and has no default"),
        (array(("a", "i4")), array(("b", "i4")), ".a is gone"),
        (array(("a", "i2")), array(("a", "i1")), ".a has changed: i2, u1"),
        (array(("a", "?", 2)), array(("a", "?", 3)), ".a has changed: ?[2]"),
    ],
)
def test_a_change_that_needs_a_migration_fails_without_one(old, new, fault):
    def faults(number):
        recorded = {"it": {"format": 1, "fields": old}}
        return layouts.unmigrated(recorded, {"it": {"format": number, "fields": new}})

    assert f"it: {fault}" in faults(1)
    assert faults(2) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (state(("a", int)), state(("a", int | None), ("b", int, 0))),
        (state(("a", Annotated[int, Field(le=8)])), state(("a", int))),
        (
            state(("a", int)),
            state(("a", int), ("b", make_dataclass("B", [("c", int)]) | None, None)),
        ),
        (array(("a", "i2"), ("b", "f4")), array(("c", "i1"), ("b", "f8"), ("a", "i4"))),
    ],
)
def test_the_usual_changes_are_free(old, new):
    assert old != new and not list(layouts.breaks(old, new))
