"""Real hosts, signals, sockets and stores."""

import asyncio
import json
import shutil
import signal
import socket
import sys
from collections import Counter

import psutil
import pytest

from hordehost_client import Client, RefusedError
from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_server.process.workers import serve as serve_workers
from tests.rig.audit import BUSY, audit_logs
from tests.rig.chaos import Chaos
from tests.rig.processes import COMMAND, LEASE_S, Child, free_port, hordehost, http_get, until
from tests.rig.simulation import Player


async def playing(*args, **options):
    return await Player(Client(*args, **options)).start()


def is_unbroken(player):
    numbers = [event["seq"] for event in player.events]
    return numbers == list(range(numbers[0], numbers[-1] + 1))


async def test_bots_play_through_a_sigterm_and_the_recording_replays(site, tmp_path):
    scenario = shutil.copy(BUSY, tmp_path)
    first, _ = await asyncio.gather(
        *(site.host(each, "--record", tmp_path / "tapes") for each in (scenario, "arena"))
    )
    await site.until_acquainted(2)
    options = ("--rooms", "3", "--seconds", "200", "--events", tmp_path / "events", "--json")
    bots = Child([*COMMAND, "bots", first.url, *options], tmp_path / "bots.log")

    async def reached(host, tick):
        """The latest room's tick, once all the bots are there and each room is past this one."""
        rooms = [room for room in (await site.overview())["rooms"] if room.get("host") == host]
        ticks = [room["tick"] for room in rooms if room.get("players") == 4]
        return len(ticks) == 3 and min(ticks) > tick and max(ticks)

    with bots:
        await until(lambda: reached("a", 30), 120)
        (tmp_path / "busy.yaml").write_text("this no longer matters")
        assert await first.stop() == 0
        moved_at = await until(lambda: reached("b", 0))
        await until(lambda: reached("b", moved_at + 60))
        assert await bots.stop() == 0, bots.log_path.read_text()

    summary = json.loads(bots.log_path.read_text())
    assert (summary["clients"], summary["migrations"]) == (12, 12)
    assert (summary["sync_problems"], summary["errors"], summary["digests"] >= 12) == (0, 0, True)
    await until(lambda: len(site.hosts[1].logged("room closed")) == 3)
    found, checked = audit_logs(tmp_path / "events", tmp_path / "tapes")
    assert (found, checked > 500) == ({}, True)
    replay = json.loads(
        (await hordehost("replay", next(tmp_path.glob("tapes/bots*")), "--json")).stdout
    )
    assert replay["state_hash"] == replay["recorded_hash"]


async def test_each_kind_of_fault_loses_nothing(any_site):
    chaos = Chaos(any_site, seed=1)

    result = await chaos.run(len(chaos.faults), rooms=3, players=2)

    assert result.pop("events_checked") > 500 and result.pop("migrations") >= 6
    assert result.pop("rewinds") <= 6  # One fault may rewind each player once.
    assert len(result.pop("faults")) == len(chaos.faults)
    assert {name: value for name, value in result.items() if value} == {"rooms_replayed": 3}


async def test_a_lone_host_carries_on_after_sigterm_and_after_kill(site):
    host = await site.host(BUSY)
    player = await playing(host.url, "r")

    for epoch, how in enumerate((signal.SIGTERM, signal.SIGKILL), 2):
        assert await player.is_playing()
        await host.stop(how)
        await host.start()
        await until(lambda epoch=epoch: player.client.epoch == epoch)

    assert await player.is_playing() and is_unbroken(player)
    assert len(host.logged("room parked")) == 1


FREEZES_IN_A_WRITE = """
import os, pathlib, signal, sys
from hordehost_server.store.sqlite import SqliteStore
from hordehost_tools.cli import main
trigger, connect = pathlib.Path(sys.argv.pop(1)), SqliteStore._connect
def freeze(statement):
    if statement == "COMMIT" and trigger.exists():
        trigger.unlink()
        os.kill(os.getpid(), signal.SIGSTOP)
def traced(store):
    db = connect(store)
    db.set_trace_callback(freeze)
    return db
SqliteStore._connect = traced
main()
"""


async def altered_host(site, program, *args):
    host = site.new_host(BUSY)
    host.command[: len(COMMAND)] = [sys.executable, "-c", program, *map(str, args)]
    return await host.start()


@pytest.mark.parametrize("ending", [signal.SIGCONT, signal.SIGKILL], ids=["thawed", "killed"])
async def test_a_host_frozen_in_a_sqlite_write_pauses_all_and_loses_nothing(site, tmp_path, ending):
    trigger = tmp_path / "freeze"
    frozen, other = await asyncio.gather(
        altered_host(site, FREEZES_IN_A_WRITE, trigger), site.host(BUSY)
    )
    await site.until_acquainted(2)
    inside, outside = await playing(frozen.url, "in"), await playing(other.url, "out")
    assert await inside.is_playing()

    trigger.touch()
    await until(lambda: psutil.Process(frozen.process.pid).status() == psutil.STATUS_STOPPED)
    await asyncio.sleep(LEASE_S)  # After which its rooms would be taken, if it were to blame.
    await until(lambda: "paused" in outside.notices and "disconnected" in inside.notices)
    assert (await http_get(f"{other.http}/readyz"))[0] == 503
    frozen.send_signal(ending)

    for player in (inside, outside):
        assert await player.is_playing() and is_unbroken(player)
    assert inside.client.host == (frozen if ending == signal.SIGCONT else other).name


HANGS_ON_A_REQUEST = """
from hordehost_director.requests import control
from hordehost_server.loop import watchdog
from hordehost_tools.cli import main
def hang(match, seat, request, answer=control.answer):
    while request.action == "hang":
        pass
    return answer(match, seat, request)
control.answer, watchdog.EXIT_CHECKS = hang, 15
main()
"""


async def test_a_room_that_hangs_two_hosts_does_not_get_a_third(site):
    hosts = await asyncio.gather(*(altered_host(site, HANGS_ON_A_REQUEST) for _ in range(3)))
    await site.until_acquainted(3)
    urls = [host.url for host in hosts]
    player, bystander = await playing(urls, "poison"), await playing(urls, "other")

    with pytest.raises(RefusedError, match="quarantined"):
        await player.client.request("hang")

    await until(player.task.done)
    assert player.task.exception().code == "quarantined"
    assert await bystander.is_playing() and is_unbroken(bystander)
    await until(lambda: sum(host.running for host in hosts) == 1)
    assert Counter(host.process.returncode for host in hosts) == {70: 2, None: 1}
    states = {
        room["room"]: room["state"] for room in json.loads((await site.rooms()).stdout)["rooms"]
    }
    assert states == {"other": "playing", "poison": "quarantined"}
    assert (await site.rooms("close", "poison")).returncode == 0


async def test_an_admin_lists_moves_controls_drains_and_closes(any_site):
    site = any_site
    a, b = await site.cluster(2, BUSY)
    player = await playing(a.url, "r", name="<b>Ann</b>")

    async def rooms(*args):
        done = await site.rooms(*args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert await rooms("migrate", "r", "--to", b.url) == {"room": "r", "host": "b", "epoch": 2}
    (seat,) = (await rooms("inspect", "r"))["party"]
    assert (seat["name"], seat["sync"]["problems"]) == ("<b>Ann</b>", [])
    assert "JSON" in (await site.rooms("control", "r", "spawn", 'kind="\\ud800"')).stderr
    assert "is not alive" in (await site.rooms("control", "r", "despawn", "id=99999")).stderr
    assert await rooms("drain", "b") == {"host": "b", "moved": 1, "stayed": {}}
    assert await http_get(f"{b.http}/readyz") == (503, "draining\n")
    stuck = await site.rooms("drain", a.port)
    assert (stuck.returncode, json.loads(stuck.stdout)["stayed"]) == (
        1,
        {"r": "there is no other host"},
    )
    assert await player.is_playing() and is_unbroken(player)
    assert player.client.host == "a"
    await rooms("close", "r")
    await until(player.task.done)
    assert player.task.exception().code == "room_closed"


async def test_the_admin_api_needs_its_credential_and_no_log_shows_one(site, monkeypatch):
    monkeypatch.setenv("HORDEHOST_ADMIN_TOKEN", "a-fixed-token-of-some-length")
    host = await site.host(BUSY)
    player = await playing(host.url, "r")
    async with site.admin() as admin:
        (profile,) = await admin.hosts()

    tokens = ["", "wrong", player.client.token, profile.admin_token, "a-fixed-token-of-some-length"]
    statuses = [
        (await http_get(f"{profile.admin_url}/status", headers={"Authorization": f"Bearer {t}"}))[0]
        for t in tokens
    ]

    assert statuses == [401, 401, 401, 200, 200]
    assert not any(token in host.log_path.read_text() for token in tokens[2:])


async def test_workers_share_the_rooms_behind_one_port_and_a_dead_one_is_replaced(any_site):
    door = await any_site.host(BUSY, "--workers", 2)
    players = await asyncio.gather(*(playing(door.url, f"r{n // 2}") for n in range(8)))
    assert Counter(player.client.host for player in players) == {"a.1": 4, "a.2": 4}

    def workers():
        children = psutil.Process(door.process.pid).children()
        return [c for c in children if c.status() != "zombie" and "spawn_main" in str(c.cmdline())]

    workers()[0].kill()
    await until(lambda: sum(player.client.epoch == 2 for player in players) == 4)

    assert all([await player.is_playing() and is_unbroken(player) for player in players])
    await until(lambda: len(door.logged("serving")) == 4, 60)
    await any_site.until_acquainted(2)
    assert (
        json.loads((await any_site.rooms("drain", door.port, "--undo")).stdout)["host"]
        == "a.1, a.2"
    )
    survivors = workers()
    assert (len(survivors), await door.stop()) == (2, 0)
    assert not any(worker.is_running() for worker in survivors)
    assert [room["state"] for room in (await any_site.overview())["rooms"]] == ["parked"] * 4


async def test_a_workers_admin_port_that_is_taken_is_refused_at_the_start(site):
    with socket.create_server(("127.0.0.1", port := free_port())):
        settings = HostSettings(store=site.store, port=0, workers=2, admin_port=port)

        with pytest.raises(UserError, match=f"cannot listen on 127.0.0.1:{port}"):
            await serve_workers(settings, list)


async def test_a_host_that_cannot_start_says_why_in_one_line(site):
    host = await site.host()
    cases = {
        "address already in use": ("--port", host.port, "--store", site.store),
        "the store must be": ("--store", "rooms.db"),
        "no such file or built-in scenario": ("arenna",),
        "port: should be less than": ("--port", 70_000),
    }

    for cause, args in cases.items():
        done = await hordehost("serve", *args)

        assert (done.returncode, done.stdout) == (1, "")
        assert cause in done.stderr and len(done.stderr.splitlines()) == 1


async def test_a_host_binds_only_loopback_by_default(site):
    host = await site.host()

    sockets = psutil.Process(host.process.pid).net_connections()

    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"] * 2
