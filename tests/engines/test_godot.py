"""The guide's GDScript in a headless Godot 4, `godot` or $GODOT, on real hosts."""

import asyncio
import json
import os
import re
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from hordehost_client import Client
from tests.js.node import BUSY, ROOT
from tests.rig.processes import Child, until

GODOT = os.environ.get("GODOT", "godot")
POSES = (BUSY, "--set", "players.movement=poses", "--set", "players.health=100000")
PROJECT = """config_version=5
[application]
run/main_scene="res://game.tscn"
run/flush_stdout_on_print=true
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://game.gd" id="1"]
[node name="Game" type="Node3D"]
script = ExtResource("1")
"""

pytestmark = pytest.mark.extra


class Game(Child):
    @property
    def lines(self):
        return self.log_path.read_text().split("\n")[:-1]

    @property
    def scenes(self):
        return [json.loads(line) for line in self.lines if line.startswith("{")]

    async def plays(self, ticks):
        goal = len(self.scenes) + ticks

        def played():
            assert not [line for line in self.lines if "ERROR" in line], self.lines[-20:]
            return len(self.scenes) >= goal

        await until(played, 30, f"{ticks} more ticks in Godot")


@contextmanager
def game_on(host, folder):
    page = (ROOT / "docs/engines/godot.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"```gdscript\n(.*?)```", page, re.DOTALL)
    for name, text in {"horde.gd": script, "game.tscn": SCENE, "project.godot": PROJECT}.items():
        (folder / name).write_text(text, encoding="utf-8")
    shutil.copy(Path(__file__).with_name("game.gd"), folder)
    options = ["--headless", "--max-fps", "60", "--path", str(folder), "--", host.url]
    game = Game([GODOT, *options], folder / "godot.log")
    game.launch()
    try:
        yield game
    finally:
        game.kill()


def record(watcher):
    """Where the enemies are in centimetres, by tick, and all the events."""
    places, events = {}, []

    @watcher.on("frame")
    def note(frame):
        enemies = watcher.replica.enemies.values()
        places[frame["tick"]] = sorted([round(v * 100) for v in e["position"]] for e in enemies)

    watcher.on("*", events.append)
    return places, events


@pytest.mark.parametrize(
    "how", [signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP], ids=lambda how: how.name
)
async def test_the_script_keeps_its_seat_and_shows_the_room_as_hosts_go(site, tmp_path, how):
    first, *_ = await asyncio.gather(*(site.host(*POSES) for _ in range(3)))

    async with Client(first.url, "demo") as watcher:
        places, events = record(watcher)
        with game_on(first, tmp_path) as game:
            for _ in range(2):
                await game.plays(60)
                holder = next(each for each in site.hosts if each.name == watcher.host)
                holder.send_signal(how)
                await until(lambda holder=holder: watcher.host != holder.name)
            await game.plays(60)

    scenes = [scene for scene in game.scenes if scene["tick"] in places]
    assert len(scenes) > 150 and any(scene["enemies"] for scene in scenes)
    assert all(sorted(scene["enemies"]) == places[scene["tick"]] for scene in scenes)
    assert {scene["seat"] for scene in scenes} == {1}
    assert any(each["event"] == "enemy_died" and each["by"] == 1 for each in events)
    reasons = {each["reason"] for each in events if each["event"] == "movement_changed"}
    assert not reasons & {"too_fast", "blocked"}


async def test_the_script_is_sent_to_the_rooms_host_and_starts_where_it_is_put(site, tmp_path):
    hosts = await asyncio.gather(*(site.host(*POSES, "--set", "start=[-5,0,5]") for _ in "ab"))

    async with Client(hosts[0].url, "demo") as watcher:
        other = next(each for each in hosts if each.name != watcher.host)
        with game_on(other, tmp_path) as game:
            await game.plays(1)

    assert game.scenes[0]["avatar"] == pytest.approx([-500, 0, 500], abs=200)


async def test_the_script_says_why_it_is_refused(site, tmp_path, monkeypatch):
    monkeypatch.setenv("HORDEHOST_TICKET_SECRET", "s" * 32)

    with game_on(await site.host(*POSES), tmp_path) as game:
        await until(lambda: any("WARNING" in line and "ticket" in line for line in game.lines))
