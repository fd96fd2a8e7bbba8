"""A recording in a real browser."""

import re

from tests.replay.test_files import hordehost
from tests.viewer.browser import KEEP, command

TRAVELS_AT_2_S = """
from dataclasses import dataclass

from hordehost_director.rules import Rules, ui

@dataclass
class State:
    pass

rules = Rules("keep", State)

@rules.every(2)
def descend(game):
    if game.level == "keep" and game.time > 1:
        game.travel("cellar")

@rules.on_level_start
def describe(game):
    ui(game).objective(f"In the {game.level}", at=(0, 0, 0), name=game.level)
"""


async def test_a_recording_can_be_paused_stepped_and_sought_both_ways(tab, tmp_path):
    done = hordehost("sim", "arena", "--seconds", 60, "--record", tmp_path / "a.replay")
    assert done.exit_code == 0, done.exception

    async with command(tmp_path, "replay", tmp_path / "a.replay", "--view") as replay:
        await tab.page.goto(replay.url)
        await tab.press("Pause")
        slider = tab.page.get_by_label("Tick", exact=True)

        await slider.fill("1100")
        await tab.shows("#spawners", "all 3 waves done")
        await slider.fill("79")
        await tab.shows("#spawners", "wave 1/3")
        await tab.shows("header .clock", "0:03")
        await tab.press("One tick on")
        await tab.shows("header .clock", "0:04")

        await slider.fill("800")
        await tab.page.get_by_label("Speed").select_option(index=6)
        await tab.shows("header .clock", "0:40")
        await slider.press("Space")
        await tab.shows("#replay", re.compile("Play.*1:00 / 1:00"))
        await tab.shows("#spawners", "28 killed")
        await tab.page.close()


async def test_seeking_across_a_travel_shows_each_tick_on_its_own_map(tab, tmp_path):
    (tmp_path / "rules.py").write_text(TRAVELS_AT_2_S)
    text = KEEP.read_text().replace("keep.py", "rules.py\nload_timeout: 0.5")
    (scenario := tmp_path / "keep.yaml").write_text(text)
    done = hordehost("sim", scenario, "--seconds", 6, "--record", tmp_path / "a.replay")
    assert done.exit_code == 0, done.exception

    async with command(tmp_path, "replay", tmp_path / "a.replay", "--view") as replay:
        await tab.page.goto(replay.url)
        await tab.press("Pause")

        for tick, level in ((100, "cellar"), (10, "keep"), (90, "cellar")):
            await tab.page.get_by_label("Tick", exact=True).fill(str(tick))
            await tab.shows("#status", f"In the {level}")
        await tab.page.close()

    meshes = [url for url in tab.fetched if "/meshes/" in url]
    assert meshes[-1] == meshes[-3] != meshes[-2]
