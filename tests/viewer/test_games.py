"""A game's own interface and its travel, in a real browser."""

import asyncio

import pytest
from playwright.async_api import expect

from hordehost_client import Client, FindRoom, ResumeSave
from tests.rig.processes import Site, until
from tests.viewer.browser import KEEP
from tests.viewer.keep import HOSTILE


@pytest.fixture(scope="module")
def keep(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("keep")) as site:
        yield asyncio.run(site.host(KEEP, "--lease", 10))


async def play(tab, host, room):
    await tab.page.goto(host.http)
    await tab.page.get_by_label("Room", exact=True).fill(room)
    await tab.play("Ann")


async def test_a_player_uses_each_element_of_an_interface(tab, keep):
    page = tab.page
    await play(tab, keep, "elements")
    for text in ("Reach the gate", "Base500 / 500", "Dawn"):
        await tab.shows("#status", text)
    await tab.shows("#own-bars", "Experience3 / 10")
    await expect(page.locator("#prompts")).to_have_text("EOpen chest750")

    await page.keyboard.press("e")
    await tab.shows("#notices .good", f"Ann found {HOSTILE}")
    await tab.shows("#cards", f"2Haste{HOSTILE}")
    assert await page.locator("img[onerror]").count() == 0
    await page.keyboard.press("2")
    await tab.shows("#notices", "You took haste")
    await expect(page.locator("#cards")).to_have_count(0)
    await page.keyboard.press("e")
    await tab.shows("#notices .warning", "Not enough gold")

    box = await page.locator("#map").bounding_box()
    await page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 2)
    await page.keyboard.down("b")
    await page.keyboard.press("Escape")
    await page.keyboard.up("b")
    await page.keyboard.press("b")
    await tab.shows("#notices", "Built 5 m away, facing 90")
    await page.get_by_role("button", name="Medkit").click()
    await tab.shows("#belt", "Gold150BWall100HMedkit×1")  # noqa: RUF001

    await tab.press("Panels")
    await tab.shows("#party", "gold=150")
    assert "ui." not in await page.locator("#readout").inner_text()
    await expect(page.locator("#requests")).to_have_count(0)


async def test_the_loading_screen_names_who_is_awaited_and_then_play_goes_on(tab, keep):
    loaded = asyncio.Event()

    async def load(scenario):
        if scenario["level"] == "cellar":
            await loaded.wait()

    await play(tab, keep, "travel")
    async with Client(keep.url, "travel", name=HOSTILE, on_level=load) as other:
        await tab.page.keyboard.press("g")
        await tab.shows("#loading", f"cellarWaiting for {HOSTILE}")
        await until(lambda: other.replica.travel["waiting"] == [other.seat])
        loaded.set()
        await expect(tab.page.locator("#loading")).to_have_count(0)

        await tab.page.keyboard.down("d")
        await until(lambda: other.replica.players[0]["position"][0] > 106)
        await expect(tab.page.locator(".objective")).to_have_count(0)
        await tab.passes_another_sync_check()


async def test_a_new_room_has_the_options_that_the_player_chose(tab, keep):
    await play(tab, keep, "usual")
    await tab.press("Other options…")
    await tab.page.get_by_label("difficulty").select_option("hard")
    await tab.page.get_by_label("lives").fill("7")
    await tab.page.get_by_label("storm").check()
    await tab.press("New private room")
    code = await tab.page.locator("header #code b").inner_text()

    async with Client(keep.url, FindRoom(code)) as other:
        assert other.replica.options == {"difficulty": "hard", "lives": 7, "storm": True}


async def test_a_save_outlasts_the_page_and_is_resumed_with_a_bot(tab, keep):
    await play(tab, keep, "saved")
    async with Client(keep.url, "saved", name="Bo", bot=True) as bot:
        await tab.shows("#team", "Bobot")
        await tab.page.keyboard.press("h")
        await tab.page.keyboard.press("p")
        await tab.shows("#saves", "keep · Ann")
        await until(lambda: bot.save)

    await tab.page.reload()
    await tab.press("Resume")
    await tab.shows("#loading", "Waiting for Bo")
    async with Client(keep.url, ResumeSave(bot.save)):
        await expect(tab.page.locator("#loading")).to_have_count(0)
        await tab.shows("#belt", "Medkit×1")  # noqa: RUF001
        await tab.page.keyboard.press("p")
        await expect(tab.page.get_by_role("button", name="Resume")).to_have_count(1)
