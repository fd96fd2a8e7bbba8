"""The demo, and with it the admin's panel, in a real browser."""

import re
import signal
from types import SimpleNamespace

import psutil
from playwright.async_api import expect

from hordehost_client import Client
from hordehost_tools.bots.display import describe_event
from tests.bots.mission import MISSION
from tests.rig.processes import until
from tests.viewer.browser import command


async def host_shown(tab, epoch):
    await tab.shows("#host", f"epoch {epoch}")
    return re.search("alpha|beta", await tab.page.locator("#host").inner_text())[0]


async def test_a_newcomer_plays_beside_the_bots_and_kills_each_host_in_turn(tab, tmp_path):
    options = "--port", 0, "--set", "sync.interval=0.25"
    async with command(tmp_path, "demo", "expedition", *options) as demo:
        await tab.page.goto(demo.url)
        await tab.shows("#party", "Bot 4")
        await tab.play("Ann")
        await tab.shows("#party", re.compile("Ann.*you"))

        await tab.shows("#director", re.compile(r"exploring.*population\d.*bank\d"))
        await tab.press("Stop")
        await tab.shows("#spawners", "stopped")
        await tab.shows("#decisions", "the spawner stopped")
        await tab.press("Next wave")
        await tab.shows("#log", "Expedition has no waves")

        hosts = [await host_shown(tab, 1)]
        for epoch, button in enumerate(["Migrate the room", "Kill its host", "Kill its host"], 2):
            await tab.press(button)
            hosts.append(await host_shown(tab, epoch))
        assert hosts[:2] == hosts[2:] and hosts[0] != hosts[1]

        await tab.press("Start")
        await tab.shows("#decisions li:first-child", re.compile("open|phase|earn|purchase|birth"))
        await tab.passes_another_sync_check()
        await expect(tab.page.locator("#party .member")).to_have_count(5)

        await tab.page.close()
        children = psutil.Process(demo.process.pid).children()
        demo.process.send_signal(signal.SIGINT)
        await until(lambda: not demo.running and not any(map(is_running, children)))
        assert demo.process.returncode == 0
        assert re.search(r"sync problems +0\nmigrations +12\n", demo.log_path.read_text())


async def test_the_arena_gets_a_horde_when_a_person_joins_the_bots(tmp_path):
    async with command(tmp_path, "demo", "--port", 0) as demo:
        said = demo.log_path.read_text
        await until(lambda: "Scouts: 6 enemies" in said())

        async with Client(re.search(r"ws://\S+", said())[0], name="Ann"):
            await until(lambda: "The Swarm: 100 enemies" in said())


async def test_a_game_with_teammates_waits_for_a_person_to_join(tab, tmp_path):
    async with command(tmp_path, "demo", MISSION, "--port", 0) as demo:
        await tab.page.goto(demo.url)
        await tab.play("Ann")

        await tab.shows("#party", re.compile("Ann.*you.*Bot 2.*Bot 3.*Bot 4"))
        await expect(tab.page.locator("#party .member")).to_have_count(4)

        await tab.page.goto(f"{demo.url.partition('?')[0]}?room=demo.")
        await tab.shows(".join-dialog .error", "A room's name has up to 64 letters")


async def test_closing_the_demos_terminal_leaves_no_store_behind(tmp_path):
    async with command(tmp_path, "demo", "--players", 1, "--port", 0) as demo:
        assert list(tmp_path.glob("tmp/*/store.db"))

        await demo.stop(signal.SIGHUP)

    assert list((tmp_path / "tmp").iterdir()) == []


def test_the_terminal_names_who_died_and_whose_wave_it_is():
    room = SimpleNamespace(players={4: {"name": "Ann"}}, scenario={"spawners": ["East", "West"]})
    death = {"event": "player_died", "t": 1, "seat": 4}
    clear = {"event": "wave_cleared", "t": 2, "spawner": "West", "wave": 1, "seconds": 2}

    assert describe_event(death, room).plain.endswith(" Ann died")
    assert "West: wave 1 cleared" in describe_event(clear, room).plain


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
