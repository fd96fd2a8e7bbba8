"""A tab of real headless Chromium, and the commands that serve it the viewer."""

import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.rig.processes import COMMAND, START_TIMEOUT_S, Child, until

KEEP = Path(__file__).with_name("keep.yaml")
"""A game with an interface, options, a second level and saves."""
PATIENCE_MS = 30_000
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=PATIENCE_MS)


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Tab:
    def __init__(self, page):
        self.page, self.errors, self.fetched = page, [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.fetched.append(request.url))
        page.on("websocket", lambda socket: self.fetched.append(socket.url))

    async def press(self, button):
        await self.page.get_by_role("button", name=button, exact=True).click()

    async def shows(self, selector, text):
        await expect(self.page.locator(selector)).to_contain_text(text)

    async def play(self, name):
        await self.page.get_by_label("Your name").fill(name)
        await self.press("Play")
        await self.shows("#hud", "health")

    async def passes_another_sync_check(self):
        await self.shows("#sync", "ok")
        checks = int(re.search(r"\d+", await self.page.locator("#sync").inner_text())[0])
        # The verdict on one digest has come by the time of the next.
        later = "|".join(map(str, range(checks + 2, checks + 200)))
        await self.shows("#sync", re.compile(rf"ok · ({later}) checks"))


@asynccontextmanager
async def open_tab(width=1100, height=560):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium(), args=_OFFLINE)
        yield Tab(await browser.new_page(viewport={"width": width, "height": height}))
        await browser.close()


@asynccontextmanager
async def command(folder, *args):
    """Runs one that prints the viewer's address, which it then has as `url`."""
    (temporary := folder / "tmp").mkdir(exist_ok=True)
    words = ["env", f"TMPDIR={temporary}", *COMMAND, *map(str, args)]
    child = Child(words, folder / f"{args[0]}.log")
    child.launch()

    def address():
        assert child.running, child.log_path.read_text()
        return re.search(r"(http://\S+/viewer/\S*)\s", child.log_path.read_text())

    try:
        child.url = (await until(address, START_TIMEOUT_S, "the viewer's address"))[1]
        yield child
    finally:
        child.kill()
