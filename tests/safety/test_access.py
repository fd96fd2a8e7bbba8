"""A real host with a key and TLS, behind a proxy that the tests play."""

import asyncio
import json
import re
import ssl
from contextlib import AsyncExitStack
from types import SimpleNamespace
from unittest.mock import AsyncMock

import aiohttp
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from hordehost_client import Client
from hordehost_protocol.codecs import JSON
from tests.rig.audit import BUSY
from tests.rig.keys import SECRET, certificate, secret_file, ticket
from tests.rig.processes import Site, free_port, hordehost, http_get, until

METRICS_TOKEN = "only for reading the metrics"


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door")
    (cert, key), _ = certificate(folder), secret_file(folder)
    (config := folder / "host.yaml").write_text(
        f"""
        ticket_secret_file: ticket-secret
        metrics_token: {METRICS_TOKEN}
        trusted_proxy: 127.0.0.1
        max_connections_per_address: 2
        record: recordings
        lease: 10
        """
    )
    with Site(folder) as site:
        host = asyncio.run(
            site.host(BUSY, "--config", config, "--tls-cert", cert, "--tls-key", key)
        )
        tls = ssl.create_default_context(cafile=cert)
        yield SimpleNamespace(site=site, host=host, tls=tls, cert=cert, config=config)
        assert "Traceback" not in host.log_path.read_text()


def dial(door, path, client=None):
    headers = {"X-Forwarded-For": client} if client else None
    options = {"subprotocols": [JSON], "ssl": door.tls, "proxy": None}
    return connect(f"{door.host.url}/{path}", additional_headers=headers, **options)


async def answer(door, path, client=None, type="hello", **fields):
    async with dial(door, path, client) as ws:
        await ws.send(json.dumps({"type": type, **fields}))
        said = json.loads(await ws.recv())
    return said["code" if said["type"] == "refused" else "type"], said


async def profile(door):
    async with door.site.admin() as admin:
        return (await admin.hosts())[0]


async def test_only_a_ticket_for_the_room_opens_it(door):
    assert (await answer(door, "rooms/a"))[0] == "ticket_required"
    assert (await answer(door, "lobby", type="list_rooms"))[0] == "ticket_required"
    assert (await answer(door, "rooms/a", ticket=ticket("ann", "b")))[0] == "wrong_room"
    assert (await answer(door, "rooms/a", token="a guess at a token"))[0] == "room_closed"
    assert "a" not in [room["room"] for room in (await door.site.overview())["rooms"]]
    assert (await answer(door, "rooms/a", ticket=ticket("ann", "a")))[0] == "welcome"
    assert door.host.logged("room opened")[-1]["host"] == door.host.name


async def test_a_ticket_decides_a_players_name_and_role(door):
    async with Client(
        door.host.url, "k", name="Liar", ticket=ticket("bo", None, "player", "Bo"), ssl=door.tls
    ):
        _, watcher = await answer(door, "rooms/k", ticket=ticket("cy", "k", "spectator"))
        async with door.site.admin() as admin:
            party = (await admin.call(await profile(door), "/rooms/k"))["party"]

    assert ([player["name"] for player in party], watcher["seat"]) == (["Bo"], None)


async def test_a_weak_nonce_does_not_give_away_another_players_seat(door):
    hellos = [{"ticket": ticket(player), "nonce": "0" * 16} for player in ("ann", "eve")]

    (_, ann), (_, eve) = [await answer(door, "rooms/l", **hello) for hello in hellos]

    assert ann["seat"] != eve["seat"] and ann["token"] != eve["token"]


async def test_a_resume_token_needs_no_ticket_and_fits_only_its_own_seat(door):
    _, first = await answer(door, "rooms/b", ticket=ticket("ann"))
    await answer(door, "rooms/c", ticket=ticket("ann"))

    _, again = await answer(door, "rooms/b", token=first["token"], ticket=ticket("a", seconds=-60))

    assert (again["seat"], again["token"]) == (first["seat"], first["token"])
    assert (await answer(door, "rooms/c", token=first["token"]))[0] == "seat_expired"


async def test_the_token_command_and_the_bots_sign_with_the_hosts_settings(door):
    minted = await hordehost("token", "ann", "--room", "d", "--config", door.config)
    assert (await answer(door, "rooms/d", ticket=minted.stdout))[0] == "welcome"

    options = ["--seconds", 0.5, "--players", 2, "--json", "--config", door.config]
    played = await hordehost("bots", door.host.url, "--ca", door.cert, *options)

    assert played.returncode == 0, played.stderr
    assert json.loads(played.stdout)["clients"] == 2


async def test_an_address_has_only_so_many_connections_at_once(door):
    async with AsyncExitStack() as stack:
        for client in ("192.0.2.1", "192.0.2.1", "192.0.2.2", None, None, None):
            await stack.enter_async_context(dial(door, "rooms/e", client))
        with pytest.raises(InvalidStatus, match="429"):
            await dial(door, "rooms/e", "127.0.0.1, 192.0.2.1")

    async def is_let_in():
        headers = {"X-Forwarded-For": "192.0.2.1"}
        return (await http_get(f"{door.host.http}/healthz", ssl=door.tls, headers=headers))[
            0
        ] == 200

    await until(is_let_in)


async def test_an_address_cannot_go_on_guessing(door):
    codes = [(await answer(door, "rooms/f", "192.0.2.3", ticket="x"))[0] for _ in range(12)]

    assert codes[:4] == ["bad_ticket"] * 4 and "too_many_joins" in codes


async def test_the_viewer_is_served_behind_a_proxys_prefix(door):
    status, page = await http_get(f"{door.host.http}/eu/1/viewer/", ssl=door.tls)

    assert status == 200 and "<html" in page


async def test_the_metrics_token_reads_the_metrics_and_nothing_else(door):
    host = await profile(door)

    async def status(path, token, **headers):
        headers["Authorization"] = f"Bearer {token}"
        return (await http_get(host.admin_url + path, headers=headers))[0]

    assert await status("/metrics", METRICS_TOKEN) == 200
    assert await status("/metrics", "") == await status("/status", METRICS_TOKEN) == 401
    assert await status("/unknown", "") == 401
    assert await status("/status", host.admin_token, Origin="http://127.0.0.1:3000") == 403
    assert (await http_get(f"{door.host.http}/metrics", ssl=door.tls))[0] == 404


async def test_a_broken_request_does_not_put_its_credential_in_the_log(door):
    port = int((await profile(door)).admin_url.rpartition(":")[2])
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    # As curl sends it when the token's file was saved on Windows.
    writer.write(
        f"GET /metrics HTTP/1.1\r\nAuthorization: Bearer {METRICS_TOKEN}\r\r\n\r\n".encode()
    )

    assert b" 400 " in await reader.read()
    writer.close()
    assert METRICS_TOKEN not in door.host.log_path.read_text()


async def test_the_rooms_of_a_host_whose_admin_port_is_out_of_reach_are_not_called_parked(door):
    await answer(door, "rooms/m", ticket=ticket("ann"))
    async with door.site.admin() as admin:
        (host,) = await admin.hosts()
        host.admin_url = f"http://127.0.0.1:{free_port()}"
        admin.hosts = AsyncMock(return_value=[host])

        overview = await admin.overview()

    (room,) = (each for each in overview["rooms"] if each["room"] == "m")
    assert (room["state"], room["host"]) == ("unknown", host.name)
    assert "--admin-host" in overview["hosts"][0]["error"]


async def test_the_metrics_follow_play(door):
    await answer(door, "rooms/g", ticket=ticket("ann", seconds=-60))
    before = await door.site.metrics(door.host)

    async with Client(door.host.url, "g", ticket=ticket("ann"), ssl=door.tls) as client:
        await answer(door, "rooms/g", ticket=ticket("ann", seconds=-60))
        await until(lambda: client.replica.enemies)
        after = await door.site.metrics(door.host)

    rose = {name: after[name] - before[name] for name in before}
    assert rose['refusals_total{code="ticket_expired"}'] == 1
    assert rose["sent_bytes_total"] > rose["received_bytes_total"] > 0
    assert rose["room_ticks_total"] >= rose["tick_seconds_count"] > 0
    assert rose["store_commit_seconds_count"] == rose["tick_seconds_count"]
    assert (after["players"], after["ready"], after["hosts"]) == (1, 1, 1)
    assert min(after["enemies"], after["rooms"], after["process_open_fds"]) > 0


async def test_the_manual_names_every_metric(door, repository):
    manual = (repository / "docs/hosting.md").read_text(encoding="utf-8")
    samples = await door.site.metrics(door.host)

    names = {re.sub(r"(_bucket|_count|_sum)?({.*)?$", "", name) for name in samples}
    assert {n for n in names if f"`{n}`" not in manual and not n.startswith("process_")} == set()


async def test_no_secret_reaches_a_log_a_metric_a_recording_or_an_admins_view(door):
    given, nonce, host = ticket("ann"), "a nonce of some length", await profile(door)
    _, welcome = await answer(door, "rooms/h", ticket=given, nonce=nonce)
    await answer(door, "rooms/h", ticket=given + "x")
    await answer(door, "rooms/h", ticket=given, epoch=given)
    async with door.site.admin() as admin:
        shown = [await admin.call(host, "/rooms/h"), await admin.overview()]
        await admin.call(host, "/rooms/h/close", {})

    def recordings():
        return [path for path in door.site.folder.glob("recordings/**/h.*") if path.stat().st_size]

    files = [door.host.log_path, *await until(recordings)]
    shown.append(await door.site.metrics(door.host))
    everything = b"".join(path.read_bytes() for path in files) + repr(shown).encode()
    for secret in (given, nonce, welcome["token"], SECRET, METRICS_TOKEN, host.admin_token):
        assert secret.encode() not in everything


async def test_an_admin_gets_a_ticket_to_watch(door):
    host = await profile(door)
    headers = {"Authorization": f"Bearer {host.admin_token}"}
    await answer(door, "rooms/i", ticket=ticket("ann"))

    async with aiohttp.request("POST", f"{host.admin_url}/rooms/i/ticket", headers=headers) as got:
        issued = (await got.json())["ticket"]

    assert (await answer(door, "rooms/i", ticket=issued, spectate=True))[0] == "welcome"
    assert (await answer(door, "rooms/j", ticket=issued))[0] == "wrong_room"
