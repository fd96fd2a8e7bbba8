"""A recording in a real browser."""

import re

from tests.replay.test_files import hordehost
from tests.viewer.browser import command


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
