"""The command line, as a script would use it."""

import json
from importlib.metadata import version

import pytest

from tests.rig.processes import hordehost, python

SHORT = [f"--set=directors.0.waves.{wave}.delay=0.1" for wave in range(3)]
SHORT += [f"--set=directors.0.waves.{wave}.gap=0.1" for wave in range(3)]


async def figures(*args):
    done = await hordehost(*args, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


async def test_the_demo_shows_four_bots_clearing_the_arena():
    done = await hordehost("demo", "--once", *SHORT)

    assert (done.returncode, done.stderr) == (0, "")
    for line in (
        "4 bots",
        "Scouts: 6",
        "Pincer: 9",
        "The Brute: 13",
        "all 3 waves done: 28 killed",
    ):
        assert line in done.stdout


async def test_a_seed_decides_a_sim_in_any_process(tmp_path):
    first = await figures("sim", "arena", "--seed", 7, "--events", tmp_path / "events.jsonl")
    again = await figures("sim", "arena", "--seed", 7)
    other = await figures("sim", "arena", "--seed", 8)

    assert first == again != other
    assert (first["ticks"], first["spawned"], first["killed"]) == (2400, 28, 28)
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    spawn = next(event for event in events if event["event"] == "spawned")
    assert spawn.items() >= {"tick": 60, "t": 3.0, "kind": "grunt", "position": [0, 0, 9]}.items()


async def test_idle_bots_neither_shoot_nor_get_hurt(tmp_path):
    await figures("sim", "arena", "--bots", "idle", "--set=turrets={}", "--events", tmp_path / "e")

    names = {json.loads(line)["event"] for line in (tmp_path / "e").read_text().splitlines()}
    assert "arrived" in names
    assert not names & {"fired", "player_damaged"}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("sim", "arena", "--players", 5), "has 4 seats"),
        (("sim", "arena", "--set", "players.helth=1"), "did you mean 'health'"),
        (("sim", "arena", "--seconds", "inf"), "number of seconds"),
        (("sim", "arena", "--events", "/no/such/folder/e"), "cannot write"),
        (("replay", "."), "is a folder"),
        (("rooms", "migrate", "nowhere"), "there is no store at"),
        (("sim", "arena", "--seconds", "1e308"), "number of seconds"),
        (("sim", "arena", "--events", "/dev/full"), "No space left"),
        (("bots", "ws://127.0.0.1:99999"), "not a ws:// or wss:// address"),
        (("serve", "arena", "arena", "--workers", 2, "--port", 0), "the same name"),
    ],
    ids=range(10),
)
async def test_bad_input_is_a_message_and_no_traceback(args, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))  # Another test may have made a store.
    done = await hordehost(*args)

    assert (bool(done.returncode), done.stdout) == (True, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


async def test_the_version_is_the_installed_packages():
    done = await hordehost("--version")

    assert (done.returncode, done.stdout) == (0, f"hordehost {version('hordehost')}\n")


async def test_help_and_the_client_load_no_simulation():
    program = "import sys, {}; print(sorted({{'numba', 'shapely', 'aiohttp'}} & {{*sys.modules}}))"

    for module in ("hordehost_tools.cli", "hordehost_client"):
        assert await python(program.format(module)) == "[]\n"
