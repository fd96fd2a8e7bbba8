"""Rules across hosts: who may run them, upgrades, and what a failure costs."""

import asyncio
import pickle
import shutil

import msgpack
import pytest

from hordehost_client import Client, RefusedError, RequestError
from hordehost_director.core.errors import RulesError
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.scripting.importing import load_rules
from tests.match.game import Game, compile_scenario
from tests.rig.processes import until
from tests.rig.simulation import simulate

COUNTER = """
@rules.on_message
def count(game, player):
    game.state.count += {step}
    return game.state.count
"""
NEWER_STATE = """
@dataclass
class State:
    count: {type} = {first}
    added: str = "new"

rules = Rules("test", State, version={version})
"""


@pytest.fixture
def counter_scenario(rules_file):
    def compiled(step=1, type="int", first=0, version=1):
        state = NEWER_STATE.format(type=type, first=first, version=version) * (step != 1)
        return compile_scenario(rules=rules_file(state + COUNTER.format(step=step)))

    return compiled


def test_a_stored_scenario_imports_nothing(rules_file, tmp_path):
    mark = tmp_path / "imported"
    compiled = compile_scenario(rules=rules_file(f"open({str(mark)!r}, 'w').close()"))
    mark.unlink()
    unnamed = msgpack.packb(msgpack.unpackb(compiled.to_bytes()) | {"rules": None})

    with pytest.raises(RulesError, match="needs the rules 'test', version 1, which are not"):
        compiled_from_bytes(compiled.to_bytes(), compiled.mesh)
    with pytest.raises(Exception, match="does not agree with the rules that are loaded"):
        compiled_from_bytes(unnamed, compiled.mesh)
    assert not mark.exists()


def test_the_same_source_is_picked_before_a_newer_one(counter_scenario):
    old, new = counter_scenario(), counter_scenario(step=10)

    assert old.hash != new.hash
    picked = compiled_from_bytes(old.to_bytes(), old.mesh, [new.rules, old.rules])
    assert picked.rules is old.rules


def test_line_endings_and_a_byte_order_mark_leave_the_digest_alone(rules_file, tmp_path):
    clean = load_rules(tmp_path / rules_file(""))
    windows = tmp_path / "windows.py"
    windows.write_bytes(b"\xef\xbb\xbf" + clean.path.read_bytes().replace(b"\n", b"\r\n"))

    assert load_rules(windows).id == clean.id


def test_a_package_runs_as_it_was_read_whatever_becomes_of_its_files(rules_file, tmp_path):
    folder = tmp_path / "game"
    (folder / "shop").mkdir(parents=True)
    source = (
        "@rules.on_message\ndef price(game, player):\n from .shop.hats import PRICE\n return PRICE"
    )
    shutil.copy(rules_file(source), folder / "__init__.py")
    (folder / "shop" / "__init__.py").touch()
    (folder / "shop" / "hats.py").write_text("PRICE = 3")
    compiled = compile_scenario(rules=str(folder))
    shutil.rmtree(folder)

    handed_on = pickle.loads(pickle.dumps(compiled.rules))
    for each in (compiled, compiled_from_bytes(compiled.to_bytes(), compiled.mesh, [handed_on])):
        assert Game(compiled=each).ask("price", seat=0).result == 3


def test_a_host_without_the_rules_declines_and_one_with_them_takes_over_at_once(counter_scenario):
    async def story(world):
        a = await world.host("a", [counter_scenario()])
        players = [await world.player(room, a) for room in "rstu"]
        b, _ = await world.host("b"), await world.host("c", [counter_scenario()])
        with pytest.raises(Exception, match="needs the rules 'test'"):
            await a.migrate("r", b.name)
        assert [await player.client.request("count") for player in players] == [1] * 4

        a.kill()

        async with asyncio.timeout(2):
            assert [await player.client.request("count") for player in players] == [2] * 4
        assert [world.owners(room) for room in "rstu"] == [["c"]] * 4

    simulate(story)


def test_a_room_goes_on_under_newer_rules_that_can_read_its_state(counter_scenario):
    async def story(world):
        a = await world.host("a", [counter_scenario()])
        client = (await world.player("r", a)).client
        await client.request("count")
        await world.host("bumped", [counter_scenario(step=10, version=2)])
        await world.host("retyped", [counter_scenario(step=10, type="str", first="''")])
        await world.host("newer", [counter_scenario(step=10)])

        for name, why in (("bumped", "version 1"), ("retyped", "State.count is not as")):
            with pytest.raises(Exception, match=why):
                await a.migrate("r", name)
        await a.migrate("r", "newer")

        assert await client.request("count") == 11

    simulate(story)


STUCK = """
import re, time

@rules.on_message
def slip(game, player):
    raise RuntimeError("undone")

@rules.on_message
def hang(game, player, how: str):
    player.heal(1)  # So that it cannot be undone.
    if how == "sleep":
        time.sleep(3600)
    elif how == "regex":
        re.fullmatch("(a+)+", "a" * 80 + "b")
    elif how == "raise":
        raise RuntimeError("out of cheese")
    while True:
        try:
            sum(range(100))
        except BaseException:
            pass
"""


async def test_rooms_whose_rules_hang_or_raise_cost_no_other_room_its_match(site, rules_file):
    scenario = site.folder / "stuck.yaml"
    scenario.write_text(
        f"{{map: {{outline: [[0, 0], [9, 0], [0, 9]]}}, rules: {rules_file(STUCK)}}}"
    )
    host = await site.host(scenario)

    async def hang(how):
        with pytest.raises(RefusedError, match="quarantined"):
            async with Client(host.url, how) as client:
                await client.request("hang", how=how)

    async with Client(host.url, "bystander") as bystander:
        await asyncio.gather(*map(hang, ("sleep", "regex", "raise", "loop")))
        with pytest.raises(RequestError, match="nothing was changed"):
            await bystander.request("slip")
        tick = bystander.replica.tick
        await until(lambda: bystander.replica.tick > tick + 2)
        assert bystander.epoch == 1

    (slipped,) = host.logged("message failed")
    assert slipped["room"] == "bystander" and "RuntimeError: undone" in slipped["exception"]
    logged = "\n".join(record["exception"] for record in host.logged("room failed"))
    for line in ("time.sleep(3600)", "re.fullmatch", "RuntimeError: out of cheese", "endless loop"):
        assert line in logged


def test_a_newcomer_gets_edited_rules_that_cannot_go_on_with_the_old_room(counter_scenario):
    async def story(world):
        a = await world.host("a", [first := counter_scenario()])
        old = await world.player("r")
        await old.client.request("count")
        await a.stop()
        await world.host("a", [counter_scenario(step=10, version=2)])

        assert await (await world.player("r")).client.request("count") == 10

        await world.host("b", [first])
        async with asyncio.timeout(10):
            assert await old.client.request("count") == 2

    simulate(story)
