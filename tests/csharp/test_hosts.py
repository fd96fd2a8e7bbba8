"""The C# client on real hosts."""

import asyncio
import json
import re
import signal
import subprocess
import time

import jwt

from tests.csharp.mono import PACKAGE, ROOT, build, run
from tests.js.node import NodeBot, install, read_events
from tests.js.test_hosts import BUSY, python_bots
from tests.rig.processes import until
from tests.travel.conftest import CAMPAIGN
from tests.viewer.browser import KEEP

SECRET = "0123456789abcdef" * 4
COUNTER = """
from dataclasses import dataclass

from hordehost_director.rules import Rules

@dataclass
class State:
    calls: int = 0

rules = Rules("counter", State)

@rules.on_message
def count(game, player, number: int):
    game.state.calls += 1
    player.tell("counted", number=number)
    return game.state.calls
"""


class CSharpBot(NodeBot):
    """Examples~/Bot.cs, which prints what the Node bot does."""

    def __init__(self, folder, room_url, program):
        self.path = folder / "csharp.jsonl"
        with self.path.open("w") as out:
            pipes = {"stdin": subprocess.PIPE, "stdout": out, "stderr": subprocess.PIPE}
            self.process = subprocess.Popen(["mono", program, room_url, "Zoë"], text=True, **pipes)

    async def leave(self):
        """It does not wait for the end: now and then, Mono waits a minute for an idle thread."""
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        async with asyncio.timeout(60):
            return json.loads(await asyncio.to_thread(self.process.stderr.readline))


async def test_three_languages_agree_on_every_event_through_a_hand_off_and_a_kill(
    site, tmp_path, library
):
    install()
    program = build(library.with_name("Bot.exe"), f"-r:{library}", PACKAGE / "Examples~/Bot.cs")
    first, *_ = await site.cluster(3, BUSY)
    url = f"{first.url}/rooms/r"

    async with python_bots(first, "r", 2, tmp_path) as pool:
        watcher = pool.bots[0].client
        with NodeBot(tmp_path, url, "Node") as node:
            await node.hears(1)
            with CSharpBot(tmp_path, url, program) as sharp:
                for how in (signal.SIGTERM, signal.SIGKILL):
                    await asyncio.gather(sharp.hears(50), node.hears(50))
                    holder = next(each for each in site.hosts if each.name == watcher.host)
                    await holder.stop(how)
                    await until(lambda holder=holder: watcher.host != holder.name, 60)
                await sharp.hears(20)
                digests = watcher.digests
                await until(lambda: watcher.digests > digests, 60)
                await sharp.hears(20)
                summary = await sharp.leave()
                await until(lambda: any(event["event"] == "player_left" for event in node.events))
        await until(lambda: all(bot.client.event_counts["player_left"] for bot in pool.bots))

    heard = sharp.events
    assert pool.summary()["errors"] == 0
    assert (summary["error"], summary["migrations"] >= 2) == (None, True)
    assert summary["transport"] == "datagram"
    assert not any(summary["report"]["counts"].values())
    assert any(e["event"] == "fired" and e["seat"] == summary["seat"] for e in heard)
    for log in (node.path, tmp_path / "r.0.jsonl", tmp_path / "r.1.jsonl"):
        by_number = {event["seq"]: event for event in read_events(log)}
        assert heard == [by_number[seq] for seq in range(heard[0]["seq"], heard[-1]["seq"] + 1)]


async def test_the_rules_that_need_a_host_hold(site, tmp_path, checks):
    scenario = BUSY.read_text().replace(
        "players:", "players:\n  movement: poses\n  invulnerable: true"
    )
    (tmp_path / "game.yaml").write_text(f"{scenario}rules: counter.py\n")
    (tmp_path / "counter.py").write_text(COUNTER)
    (tmp_path / "secret").write_text(SECRET)
    host = await site.host(tmp_path / "game.yaml", "--ticket-secret-file", tmp_path / "secret")
    key = jwt.Key.load(SECRET, "HS256")
    claims = {"aud": "hordehost", "exp": int(time.time()) + 300}
    tickets = [jwt.encode({"sub": name, **claims}, key, "HS256") for name in "abc"]

    await check_all(checks, "Live", host.url, *tickets)


async def test_views_and_the_lane_hold_on_a_bad_line(site, tmp_path, checks):
    scenario = BUSY.read_text().replace(
        "players:", "players:\n  movement: poses\n  invulnerable: true"
    )
    (tmp_path / "game.yaml").write_text(scenario)
    unarmed = scenario.replace("range: 7", "range: 1")
    (tmp_path / "near.yaml").write_text(f"{unarmed}view: {{ range: 5 }}\n")
    host = await site.host(tmp_path / "game.yaml", tmp_path / "near.yaml", "--lease", 10)

    await check_all(checks, "Network", host.url)


async def test_a_run_travels_has_options_and_is_saved(site, checks):
    await check_all(checks, "Runs", (await site.host(CAMPAIGN, KEEP, "--lease", 10)).url)


async def check_all(checks, name, *args):
    """Runs each rule of a class in checks/, side by side."""
    rules = re.findall(r"void (\w+_\w+)\(", (ROOT / f"tests/csharp/checks/{name}.cs").read_text())
    assert rules
    runs = (asyncio.to_thread(run, "mono", checks, name, rule, *args) for rule in rules)
    await asyncio.gather(*runs)
