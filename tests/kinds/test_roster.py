"""The built-in kinds, against bots and through a host."""

import asyncio
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from hordehost_director.requests import catalog
from hordehost_director.scenario.bundled import builtin_kinds
from hordehost_protocol.wire.units import MODIFIERS
from hordehost_tools.sim import Sim
from tests.match.game import WALLED, compile_scenario
from tests.rig.processes import until
from tests.rig.simulation import simulated
from tests.server.stories import finish

GUIDE = Path(__file__).parents[2] / "docs" / "enemies.md"


def against(*enemies, **scenario):
    waves = [{"delay": 0, "gap": 0, "enemies": enemies}]
    spawner = {"type": "waves", "curve": "flat", "waves": waves}
    return compile_scenario(spawn_points={"P": [0, 0, 20]}, directors=[spawner], **scenario)


@pytest.mark.parametrize("kind", builtin_kinds())
def test_two_bots_beat_a_kind_that_has_every_modifier(kind):
    sim = Sim(against({"kind": kind, "modifiers": MODIFIERS}, map=WALLED), 1, players=2)
    events = []

    while not any(event["event"] == "all_waves_done" for event in events[-9:]):
        sim.step()
        events += sim.named_events()
        assert sim.match.tick < 180 * 20

    deaths = [event for event in events if event["event"] == "enemy_died"]
    assert len(deaths) == sum(event["event"] == "spawned" for event in events)
    assert deaths[0]["by"] is not None


def test_the_catalog_describes_every_kind():
    entries = catalog.look_up(catalog.entries_for(), catalog.Query(kind=["enemy"]))["entries"]

    assert [entry["id"] for entry in entries] == list(builtin_kinds())
    assert all(entry["description"] and entry["family"] and entry["genres"] for entry in entries)


def test_the_kinds_that_a_scenario_spawns_have_one_byte_names():
    compiled = against({"kind": "k199"}, kinds={f"k{n}": {} for n in range(200)})

    assert compiled.names["k199"] < 128


@simulated
async def test_a_late_joiner_sees_marks_and_shields_and_a_crash_loses_neither(world):
    slow = {"bombardier": {"shell": {"windup": 10}}}
    compiled = against({"kind": "bombardier", "modifiers": "shielded"}, kinds=slow)
    a, b = [await world.host(name, [compiled]) for name in "ab"]
    early = (await world.player("r", a, b, idle=True)).client
    await asyncio.sleep(3)

    late = (await world.player("r", a, b, idle=True)).client
    await asyncio.sleep(0.5)
    assert late.replica.telegraphs[1].items() <= early.replica.telegraphs[1].items()
    assert late.replica.shields == early.replica.shields == {1: 180}
    shown = late.replica.telegraphs[1]
    a.kill()
    await until(lambda: world.owners("r"))
    await asyncio.sleep(2)
    assert late.replica.telegraphs[1].items() >= shown.items()
    await until(lambda: not late.replica.telegraphs)

    assert late.replica.tick - shown["lands_tick"] < 5
    assert late.replica.players[0]["health"] == 70
    await finish(world, "r")


def test_the_guide_has_each_kinds_figures():
    guide = GUIDE.read_text(encoding="utf-8")

    for name, kind in compile_scenario().scenario.kinds.items():
        figures = " | ".join(f"{n:g}" for n in (kind.health, kind.speed, kind.cost, kind.reward))
        assert f"| `{name}` | {figures} |" in guide


def test_the_guides_own_kind_does_all_that_it_is_given():
    text = GUIDE.read_text(encoding="utf-8").split("```yaml")[1].partition("```")[0]
    sim = Sim(against({"kind": "brood_mother"}, **YAML(typ="safe").load(text)), 1, players=1)
    events = []

    for _ in range(20 * 20):
        sim.step()
        events += sim.named_events()

    assert {e["telegraph"] for e in events if e["event"] == "telegraphed"} == {"acid", "blast"}
    assert [e["kind"] for e in events if e.get("origin") == "child"] == ["chaser", "chaser"]
