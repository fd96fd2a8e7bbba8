"""A release's recordings show in every later one, and verify for as long as it plays alike."""

import json
from urllib.parse import urlsplit

import pytest

from hordehost_client import Client
from tests.formats.releases import RELEASES, known, rules_files
from tests.rig.processes import COMMAND, START_TIMEOUT_S, Child, hordehost, until


def recordings(*scenarios):
    return [
        pytest.param(release, room, recording, id=f"{release.name}-{room}")
        for release in RELEASES
        for room, recording in known(release)["recordings"].items()
        if recording["scenario"] in scenarios
    ]


@pytest.mark.parametrize(
    ("release", "room", "recorded"), recordings("salvage", "fortress", "expedition")
)
async def test_a_recording_shows_what_its_players_saw(release, room, recorded, tmp_path):
    command = [*COMMAND, "replay", release / f"recordings/{room}.replay", "--view", "--json"]
    with Child(command, log := tmp_path / "log") as viewer:
        await until(lambda: "}\n" in log.read_text() or not viewer.running, START_TIMEOUT_S)
        assert viewer.running, log.read_text()
        address = urlsplit(json.loads(log.read_text().splitlines()[0])["url"]).netloc

        async with Client(f"ws://{address}", "replay", spectate=True) as client:
            replica = client.replica
            await client.request("replay", paused=False, tick=recorded["last_tick"] - 40, speed=16)
            await until(lambda: replica.tick == recorded["last_tick"])

            assert replica.scenario["replay"]["last_tick"] == recorded["last_tick"]
            assert sorted(replica.enemies) == sorted(replica.spawns) == recorded["enemies"]


@pytest.mark.parametrize(
    ("release", "room", "recorded"), recordings("salvage", "rooftops", "arena")
)
async def test_a_recording_verifies_at_least_until_an_enemy_spawns(release, room, recorded):
    """Later releases move enemies differently, and must then say so at that tick or after."""
    rules = rules_files(release).get(recorded["scenario"])
    file = release / f"recordings/{room}.replay"

    ran = await hordehost("replay", file, "--json", *(["--rules", rules] if rules else []))

    assert ran.stdout, ran.stderr
    found = json.loads(ran.stdout)
    assert (found["ticks"], found["complete"]) == (recorded["last_tick"], recorded["complete"])
    if found["verified"]:
        assert found["events"] == recorded["seq"]
    else:
        assert recorded["first_spawn_tick"], ran.stderr
        assert found["first_bad_tick"] >= recorded["first_spawn_tick"], ran.stderr
