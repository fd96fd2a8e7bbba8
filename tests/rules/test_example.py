"""The example game, and the pages that teach the API."""

import asyncio
import re
import runpy
import shutil
import signal

import pytest

from hordehost_client import Client
from hordehost_director import rules
from hordehost_director.loading.loader import load_compiled
from hordehost_tools.determinism import audit
from hordehost_tools.sim import Sim
from tests.match.game import Game, compile_scenario
from tests.rig.processes import until


@pytest.fixture
def example(repository):
    return repository / "examples" / "salvage"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_tutorial_builds_the_example_and_plays_after_each_step(repository, example, tmp_path):
    page = repository / "docs" / "tutorial.md"
    (*steps, client), (yard, thieves) = blocks(page, "python"), blocks(page, "yaml")
    drops = []
    for count in range(1, len(steps) + 1):
        source = "\n\n".join(steps[:count])
        (tmp_path / "rules.py").write_text(source)
        (tmp_path / "scenario.yaml").write_text(yard + thieves * ("Thieves" in source))
        sim = Sim(load_compiled(tmp_path / "scenario.yaml"), seed=1, players=2)
        keys = [e.get("key") for _ in range(200) if sim.step() for e in sim.named_events()]
        drops.append("scrap:1" in keys)

    assert drops == [False] + [True] * 5
    assert source.split() == (example / "rules.py").read_text().split()
    assert yard + thieves == (example / "scenario.yaml").read_text()
    assert client == (example / "client.py").read_text()


def test_the_example_is_short_and_deterministic(example):
    source = (example / "rules.py").read_text()

    assert len(source.splitlines()) < 150
    assert re.findall(r"^(?:from|import) (hordehost\S+)", source, re.M) == [rules.__name__]
    assert not re.search(r"\._", source)
    assert audit(load_compiled(example / "scenario.yaml"), seconds=15) == []


def test_the_manual_has_every_name_of_the_api(repository):
    manual = (repository / "docs" / "rules.md").read_text(encoding="utf-8")
    written = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    handles = (rules.Game, rules.Player, rules.Enemy, rules.Spawner, rules.Dice, rules.Vec)
    names = {name for cls in handles for name in vars(cls) if not name.startswith("_")}
    names |= {name for name in vars(rules.Rules) if name.startswith("on_")}

    assert (names | {*rules.__all__}) - written == set()


def test_the_manuals_code_runs(repository, rules_file):
    source = "\n".join(blocks(repository / "docs" / "rules.md", "python"))
    hunters = {"type": "rules", "name": "Hunters", "pattern": "ring"}
    sim = Sim(
        compile_scenario(rules=rules_file(source, heading=""), directors=[hunters]), 1, players=1
    )

    events = [event for _ in range(400) if sim.step() for event in sim.named_events()]

    assert any(event.get("key") == "gold" for event in events)
    assert any(event["event"] == "wave_cleared" for event in events)


def test_the_shop_takes_scrap_only_from_those_who_are_there_and_have_it(example):
    game = Game(compiled=load_compiled(example / "scenario.yaml", ["start=[0, 0, -8]"])).run(1.5)
    assert game.ask("buy", seat=0, item="barrel").reason == "barrel costs 6 scrap"

    player = game.match.rules.players[0]
    player.props["scrap"] = 40
    replies = [game.ask("buy", seat=0, item="barrel") for _ in range(4)]
    assert [reply.result or reply.reason for reply in replies] == [
        *(34, 28, 22, "barrel is at its best")
    ]
    assert game.match.world._players[0]["damage_boost"] == 2.5

    player.teleport((0, 0, 0))
    assert game.ask("buy", seat=0, item="boots").reason == "walk to the shop first"


async def test_loot_survives_a_kill_9_in_mid_round(site, example):
    # With the gates beside the shop and no wait for two waves, the first purchase takes seconds.
    folder = shutil.copytree(example, site.folder / "salvage")
    scenario = folder / "scenario.yaml"
    text = scenario.read_text().replace("14, 0, 14", "4, 0, -4").replace("delay: 8", "delay: 0", 1)
    scenario.write_text(re.sub(r"(countdown|delay): 1\b", r"\1: 0", text))
    take_turn = runpy.run_path(folder / "client.py")["take_turn"]
    first, second = await site.cluster(
        2, scenario, "--set=seed=1", "--set=players.invulnerable=true"
    )

    def lying():
        return {key: int(drop["label"]) for key, drop in room.props.items() if key != "shop"}

    async def loot():
        """The player may yet pick up what is at its feet, which leaves the total as it is."""
        await client.request("catalog", id="grunt")  # Once it is answered, no shot is on its way.
        await client.next_frame()
        mine = room.player_props[client.seat]
        return mine["barrel"], mine["scrap"] + sum(lying().values())

    async def play_until(condition):
        async with asyncio.timeout(90):
            while not condition():
                await take_turn(client)
                await client.next_frame()

    async with Client([first.url, second.url], "yard") as client:
        room = client.replica
        await play_until(lambda: room.player_props[client.seat]["barrel"] and len(lying()) > 1)
        before, dropped, epoch = await loot(), lying(), client.epoch

        await (first if client.host == first.name else second).stop(signal.SIGKILL)
        await until(lambda: client.epoch > epoch and client.connected)

        assert await loot() == before
        assert room.round["phase"] == "playing"
        assert not client.event_counts["rewound"]
        picked_up = client.event_counts["custom"]
        await play_until(lambda: not dropped.keys() & lying().keys())
        assert client.event_counts["custom"] > picked_up  # The private state has them too.
