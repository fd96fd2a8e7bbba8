"""The viewer as a host serves it, in a real browser."""

import asyncio
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from hordehost_client import Client
from hordehost_protocol.messages import FindRoom
from tests.rig.processes import Site, until

RANGE = Path(__file__).with_name("range.yaml")
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("shop")) as site:
        yield asyncio.run(site.host(RANGE.with_name("shop.yaml"), "--lease", 10))


async def inspect(site):
    async with site.admin() as admin:
        return await admin.call(await admin.host_of("den"), "/rooms/den")


async def walk(tab, site, key):
    """Holds the key until the host has moved the player. Returns how far, along x and z."""

    async def position():
        return (await inspect(site))["party"][0]["position"][::2]

    async def moved():
        step = [now - then for now, then in zip(await position(), start, strict=True)]
        return max(map(abs, step)) > 0.4 and step

    start = await position()
    await tab.page.keyboard.down(key)
    step = await until(moved)
    await tab.page.keyboard.up(key)
    return step


async def shoot_east(tab, site):
    async def killed():
        return (await inspect(site))["spawners"][0]["killed"]

    async def killed_another():
        return await killed() > before

    before, box = await killed(), await tab.page.locator("#map").bounding_box()
    await tab.page.mouse.move(box["x"] + 0.85 * box["width"], box["y"] + box["height"] / 2)
    await tab.page.mouse.down()
    await until(killed_another)
    await tab.page.mouse.up()


async def test_a_player_moves_and_kills_through_a_hand_off_and_a_crash(tab, site):
    first, second = await site.cluster(2, RANGE)
    await tab.page.goto(first.http)
    await tab.page.get_by_label("Room", exact=True).fill("den")
    await tab.play("Ann")

    east, north = await walk(tab, site, "d")
    assert east > 0 == north
    await shoot_east(tab, site)

    async with site.admin() as admin:
        await admin.call(await admin.host_of("den"), "/rooms/den/migrate", {})
    await tab.shows("#host", "b · epoch 2")
    await tab.page.keyboard.press("2")
    await tab.shows("#weapon", "launcher50/∞")
    await shoot_east(tab, site)
    assert (await walk(tab, site, "a"))[0] < 0

    second.kill()
    await tab.shows("#host", "a · epoch 3")
    # While a take-over lasts, the page may try the dead host, and the browser logs that.
    tab.errors[:] = [error for error in tab.errors if f"to '{second.url}/" not in error]
    await shoot_east(tab, site)
    assert (await walk(tab, site, "w"))[1] > 0

    await tab.passes_another_sync_check()
    assert f"{second.url}/rooms/den?view=1" in tab.fetched
    room = await inspect(site)
    assert ([player["name"] for player in room["party"]], room["sync_problems"]) == (["Ann"], 0)
    await tab.shows("#spawners", re.compile(r"\b([3-9]|\d\d+) killed"))
    await tab.shows("#pool", re.compile(r"[1-9]\d*reused"))


async def test_a_hostile_name_that_joins_by_code_stays_text(tab, shop):
    await tab.page.goto(shop.http)
    await tab.press("New private room")
    code = await tab.page.locator("header #code b").inner_text()

    async with Client(shop.url, FindRoom(code), name=HOSTILE):
        await tab.shows("#party", HOSTILE)
        await tab.shows("#log", f"{HOSTILE} joined")

        assert await tab.page.locator("img[onerror]").count() == 0


async def test_a_private_room_outlasts_a_reload_though_no_address_has_its_code(tab, shop):
    await tab.page.goto(shop.http)
    await tab.press("New private room")
    code = await tab.page.locator("header #code b").inner_text()

    async with Client(shop.url, FindRoom(code), name="Bo"):
        await tab.page.reload()
        await tab.shows("#party", "Bo")

    assert [url for url in (tab.page.url, *tab.fetched) if code[-5:] in url] == []


async def test_a_quick_joiner_readies_up_and_sends_the_games_own_requests(tab, shop):
    await tab.page.goto(shop.http)
    await tab.press("Quick join")
    await tab.shows("#round", "waiting")
    await tab.press("Ready")
    await tab.shows("#round", "playing")

    await tab.press("buy")
    await tab.shows("#log", "buy: 1 boots for nobody")
    await tab.page.get_by_label("item").select_option("medkit")
    await tab.page.get_by_label("friend").fill("12")
    await tab.page.get_by_label("amount").fill("3")
    await tab.press("buy")
    await tab.shows("#log", "buy: 3 medkit for 12")
    await tab.page.get_by_label("amount").fill("many")
    await tab.press("buy")
    await tab.shows("#log .warning", "amount")
    assert "restock" not in await tab.page.locator("#requests").inner_text()


async def test_a_small_window_hides_neither_the_way_in_nor_the_top_bar(tab, shop):
    await tab.page.set_viewport_size({"width": 480, "height": 360})
    await tab.page.goto(shop.http)
    await expect(tab.page.locator(".join-dialog")).to_be_in_viewport(ratio=1)
    await tab.press("New private room")

    for part in ("#sync", "#host", "header #code", "header button"):
        await expect(tab.page.locator(part)).to_be_in_viewport(ratio=0.99)
