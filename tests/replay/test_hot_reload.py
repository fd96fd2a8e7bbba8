"""`serve --watch`."""

import json
from functools import partial

import psutil
import pytest
from structlog.testing import capture_logs

from hordehost_client import Client
from hordehost_director.loading.loader import load_compiled
from hordehost_server.process.hot_reload import WatchedScenario
from tests.match.game import FIELD
from tests.rig.processes import START_TIMEOUT_S, until

SQUARE = "v 0 0 0\nv 0 0 {0}\nv {0} 0 {0}\nv {0} 0 0\nf 1 2 3 4\n"


def save(path, data):
    """As editors do: to another file, which then takes its place."""
    draft = path.with_suffix(".tmp")
    draft.write_text(data if isinstance(data, str) else json.dumps(data))
    draft.replace(path)


def scenario(**changes):
    directors = [{"type": "waves", "waves": "tables/waves.yaml"}]
    return {"map": {"file": "map.obj"}, "start": [5, 0, 5], "directors": directors, **changes}


def table(count):
    return {"waves": [{"enemies": [{"kind": "grunt", "count": count}]}]}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "tables").mkdir()
    save(tmp_path / "game.yaml", scenario())
    save(tmp_path / "map.obj", SQUARE.format(30))
    save(tmp_path / "tables/waves.yaml", table(1))
    load = partial(load_compiled, tmp_path / "game.yaml")
    source = WatchedScenario(load, load())
    assert source.poll() is None
    return source


def settled(source):
    """One poll sees the edit, and the next that it is over."""
    assert source.poll() is None
    return source.poll()


def test_an_edit_to_any_of_a_scenarios_files_reloads_it(source, tmp_path):
    hashes = {source.compiled.hash}
    for name, data in [
        ("game.yaml", scenario(players={"health": 7})),
        ("tables/waves.yaml", table(9)),
        ("map.obj", SQUARE.format(40)),
    ]:
        save(tmp_path / name, data)
        hashes.add(settled(source).hash)

    assert (len(hashes), source.compiled.mesh.area, settled(source)) == (4, 1600, None)


@pytest.mark.parametrize("bad", ["map: [", scenario(players={"helth": 1}), scenario(name="other")])
def test_a_bad_edit_is_reported_once_and_the_old_scenario_stays(source, tmp_path, bad):
    good = source.compiled
    save(tmp_path / "game.yaml", bad)

    with capture_logs() as logs:
        assert settled(source) is None
        (tmp_path / "unrelated.txt").touch()
        assert settled(source) is None

    assert source.compiled is good and [line["log_level"] for line in logs] == ["error"]


def test_a_file_that_is_made_after_it_is_named_mends_the_edit(source, tmp_path):
    save(tmp_path / "game.yaml", scenario(map={"file": "new.obj"}))
    assert settled(source) is None

    save(tmp_path / "new.obj", SQUARE.format(20))

    assert settled(source).mesh.area == 400


def test_an_edit_to_its_rules_reloads_it_and_broken_rules_do_not(source, tmp_path, repository):
    text = (repository / "tests/replay/bare_rules.py").read_text()
    save(tmp_path / "rules.py", text)
    save(tmp_path / "game.yaml", scenario(rules="rules.py"))
    first = settled(source)

    save(tmp_path / "rules.py", "raise SystemExit")
    assert settled(source) is None
    save(tmp_path / "rules.py", text + "SPEED = 2\n")

    assert settled(source).rules.id != first.rules.id


async def test_new_rooms_play_the_edit_and_open_rooms_keep_theirs(site, tmp_path):
    save(file := tmp_path / "game.yaml", {"map": FIELD, "players": {"health": 100}})
    host = await site.host(file, "--watch")
    old, new, later = (Client(host.url, room) for room in ("old", "new", "later"))
    await old.connect()

    save(file, {"map": FIELD, "players": {"health": 250}})
    await until(lambda: host.logged("scenario reloaded"))
    await new.connect()
    save(file, "map: [")
    await until(lambda: host.logged("edit refused; keeping the last good one"))
    await later.connect()
    await site.host("arena")
    await host.stop()

    clients = old, new, later
    await until(lambda: all(client.epoch == 2 for client in clients))
    assert [client.replica.players[0]["health"] for client in clients] == [100, 250, 250]
    for client in clients:
        await client.close()


async def test_all_workers_play_the_last_good_edit_and_so_does_a_restarted_one(
    site, tmp_path, repository
):
    async def health_in(room):
        async with Client(door.url, room) as client:
            return client.replica.players[0]["health"]

    save(file := tmp_path / "game.yaml", {"map": FIELD})
    door = await site.host(file, "--watch", "--workers", 2)
    save(tmp_path / "rules.py", (repository / "tests/replay/bare_rules.py").read_text())
    save(file, {"map": FIELD, "players": {"health": 250}, "rules": "rules.py"})
    await until(lambda: len(door.logged("scenario reloaded")) == 2)
    assert await health_in("first") == 250

    save(file, "map: [")
    await until(lambda: door.logged("edit refused; keeping the last good one"))
    for child in psutil.Process(door.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    await until(lambda: len(door.logged("serving")) == 5, START_TIMEOUT_S)

    assert await health_in("second") == 250
    assert len(door.logged("edit refused; keeping the last good one")) == 1
    assert await door.stop() == 0
