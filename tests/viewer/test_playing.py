"""The viewer as a host serves it, in a real browser."""

import re
from pathlib import Path

from hordehost_client import Client
from hordehost_protocol.messages import FindRoom
from tests.rig.processes import until

RANGE = Path(__file__).with_name("range.yaml")
HOSTILE = "<img src=x onerror=alert(1)>"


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
    first = await site.host(RANGE)
    await tab.page.goto(first.http)
    await tab.page.get_by_label("Room", exact=True).fill("den")
    await tab.play("Ann")
    second = await site.host(RANGE)

    east, north = await walk(tab, site, "d")
    assert east > 0 == north
    await shoot_east(tab, site)

    assert (await site.rooms("migrate", "den", "--to", "b")).returncode == 0
    await tab.shows("#host", "b · epoch 2")
    await tab.page.keyboard.press("2")
    await tab.shows("#weapon", "launcher50/∞")
    await shoot_east(tab, site)
    assert (await walk(tab, site, "a"))[0] < 0

    second.kill()
    await tab.shows("#host", "a · epoch 3")
    await shoot_east(tab, site)
    assert (await walk(tab, site, "w"))[1] > 0

    await tab.passes_another_sync_check()
    room = await inspect(site)
    assert ([player["name"] for player in room["party"]], room["sync_problems"]) == (["Ann"], 0)
    await tab.shows("#spawners", re.compile(r"\b([3-9]|\d\d+) killed"))
    await tab.shows("#pool", re.compile(r"[1-9]\d*reused"))


async def test_a_hostile_name_that_joins_by_code_stays_text(tab, site):
    host = await site.host(RANGE)
    await tab.page.goto(host.http)
    await tab.press("New private room")
    code = await tab.page.locator("header #code b").inner_text()

    async with Client(host.url, FindRoom(code), name=HOSTILE):
        await tab.shows("#party", HOSTILE)
        await tab.shows("#news", f"{HOSTILE} joined")

        assert await tab.page.locator("img[onerror]").count() == 0
