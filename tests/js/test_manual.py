"""The manual's example, as its reader would run it."""

import asyncio
import functools
import http.server
import re
import shutil
import threading

import pytest
from playwright.async_api import async_playwright

from tests.conftest import require
from tests.js.node import ROOT, run
from tests.rig.processes import until

MANUAL = (ROOT / "docs/javascript-client.md").read_text(encoding="utf-8")
KILLED = re.compile(r"Ann killed enemy \d+")
PAGE = """<!doctype html>
<link rel="icon" href="data:,">
<script type="importmap">
  {"imports": {"hordehost": "./node_modules/hordehost/hordehost_web/client/index.js"}}
</script>
<script type="module" src="example.js"></script>
"""


@pytest.fixture
def example(game, url):
    code = re.search(r"```js\n(.*?)```", MANUAL, re.S)[1]
    (game / "example.js").write_text(code.replace("ws://127.0.0.1:7420/rooms/demo", url))
    (game / "index.html").write_text(PAGE)
    return game


@pytest.fixture
def page_url(example):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=example)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


async def test_it_kills_an_enemy_in_node(example):
    assert KILLED.search(await asyncio.to_thread(run, "node", "example.js", cwd=example))


async def test_it_kills_an_enemy_in_a_page_from_another_server(page_url):
    require(chromium := shutil.which("chromium"), "Chromium")
    said = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page()
        page.on("console", lambda line: said.append((line.type, line.text)))
        page.on("pageerror", lambda error: said.append(("error", error.message)))
        await page.goto(page_url)
        await until(lambda: any(kind != "log" or KILLED.match(text) for kind, text in said), 60)
        await browser.close()

    assert [line for line in said if line[0] != "log"] == []
