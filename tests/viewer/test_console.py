"""Who can use the console, and what it will reach for them."""

import re

import aiohttp
import pytest
from aiohttp import web

from hordehost_client import Client, CreateRoom
from hordehost_protocol.codecs import decode_host, encode_client
from hordehost_protocol.messages import Hello, Motion
from hordehost_server.cluster.records import ROOMS
from hordehost_server.replication.epochs import room_id_in
from hordehost_server.room.peer import Ticket
from hordehost_server.store import open_store
from hordehost_server.transport.tickets import shared_key
from hordehost_tools.console.app import serving
from tests.viewer.browser import command
from tests.viewer.test_playing import RANGE

CODE = "ABCD-EFGH-JKMN"
PAIRED = {"Authorization": f"Bearer {CODE}"}


@pytest.fixture
async def console(site):
    """A session with a console whose cluster has no host yet."""
    store = open_store(site.store)
    await store.check(durable=False)
    await store.close()
    async with (
        site.admin() as admin,
        serving(admin, 0, CODE) as url,
        aiohttp.ClientSession(url.removesuffix("viewer/")) as session,
    ):
        yield session


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (PAIRED, 200),
        ({"Authorization": "Bearer abcd efgh jkmn"}, 200),
        ({**PAIRED, "Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({}, 401),
        ({"Authorization": "Bearer ABCD-EFGH-JKMM"}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({**PAIRED, "Origin": "http://127.0.0.1:9"}, 403),
        ({**PAIRED, "Origin": "null"}, 403),
        ({**PAIRED, "Sec-Fetch-Site": "cross-site"}, 403),
        ({**PAIRED, "Host": "localhost.example:80", "Origin": "http://localhost.example:80"}, 403),
    ],
    ids=range(10),
)
async def test_only_its_own_paired_page_may_use_the_api(console, headers, status):
    async with console.get("/api/overview", headers=headers) as got:
        assert got.status == status


async def test_only_the_demo_kills_hosts(console):
    async with console.post("/api/rooms/den/kill", headers=PAIRED) as got:
        assert await got.json() == {"error": "only the demo kills hosts"}


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 50_000], ids=range(4))
async def test_a_bad_body_is_named(console, body):
    async with console.post("/api/rooms/den/control", headers=PAIRED, data=body) as got:
        assert await got.json() == {"error": "the body must be a JSON object"}


async def test_the_relay_reaches_nothing_but_the_clusters_hosts(console):
    heard = []

    async def listen(request):
        heard.append(request.path)
        return web.Response()

    bystander = web.ServerRunner(web.Server(listen))
    await bystander.setup()
    await web.TCPSite(bystander, "127.0.0.1", 0).start()
    address = f"127.0.0.1:{bystander.addresses[0][1]}"

    mesh = await console.get("/relay/mesh", params={"url": f"http://{address}/meshes/{'0' * 64}"})
    socket = await console.ws_connect("/relay/socket", params={"url": f"ws://{address}/rooms/den"})
    closing = await socket.receive()
    await bystander.cleanup()

    assert (mesh.status, closing.type, heard) == (502, aiohttp.WSMsgType.CLOSE, [])


async def test_the_relay_passes_on_the_request_for_a_view(console, site):
    url = f"{(await site.host(RANGE)).url}/rooms/den?view=1"

    async with console.ws_connect("/relay/socket", params={"url": url}) as socket:
        await socket.send_bytes(encode_client(Hello()))
        heard = [type(decode_host(await socket.receive_bytes())) for _ in range(8)]

    assert Motion in heard


async def test_a_paired_admin_watches_a_room_that_needs_tickets(tab, site, monkeypatch):
    monkeypatch.setenv("HORDEHOST_TICKET_SECRET", secret := "a secret of at least thirty-two bytes")
    host = await site.host(RANGE)
    ticket = shared_key(secret).sign(Ticket("ann", "den", "player", "Ann"), 600)
    async with (
        Client(host.url, "den", ticket=ticket),
        command(site.folder, "console", "--store", site.store, "--port", 0) as console,
    ):
        code = re.search(r"code (\S+)", console.log_path.read_text())[1]
        await tab.page.goto(console.url)
        await tab.page.get_by_label("The code that the console printed").fill(code.lower())
        await tab.press("Pair")
        await tab.page.get_by_role("button", name="den range").click()
        await tab.shows("#party", "Ann")

        await tab.page.reload()
        await tab.shows("#party", "Ann")
        assert "Kill" not in await tab.page.locator("#hosts").inner_text()
        assert [url for url in tab.fetched if code in url.upper()] == []
        await tab.page.close()


async def test_an_admin_watches_a_private_room_on_a_host_that_needs_no_tickets(tab, site):
    host = await site.host(RANGE)
    async with (
        Client(host.url, CreateRoom(), name="Ann") as ann,
        site.admin() as admin,
        serving(admin, 0, CODE) as url,
    ):
        await tab.page.goto(url)
        await tab.page.get_by_label("The code that the console printed").fill(CODE)
        await tab.press("Pair")
        await tab.page.get_by_role("button", name=f"{ann.room} range").click()
        await tab.shows("#party", "Ann")
        await tab.page.close()


async def test_the_panel_stays_with_a_room_that_is_set_aside_and_offers_no_way_into_it(tab, site):
    host = await site.host(RANGE)
    old = Client(host.url, "den", name="Old")
    await old.connect()
    async with site.admin() as admin, serving(admin, 0, CODE) as url:
        await tab.page.goto(f"{url}?room=den")
        await tab.page.get_by_label("The code that the console printed").fill(CODE)
        await tab.press("Pair")
        await tab.shows("#party", "Old")
        await old.close(leave=False)
        store = open_store(site.store)
        await store.transact({}, {(ROOMS, "spoilt"): b"?"})
        await store.close()

        edited = await site.host(RANGE, "--set", "players.health=777")
        await host.stop()
        async with Client(edited.url, "den", name="New"):
            aside = f"den~{room_id_in(old.token)}"
            await tab.shows("#rooms div[aria-current]", aside)
            await tab.shows("#rooms div.row:has-text('spoilt')", "unreadable")
            async with tab.page.expect_response(f"**/api/rooms/{aside}") as sample:
                pass
            assert (await (await sample.value).json())["room"] == aside

            await tab.page.get_by_role("button", name="den range").click()
            await tab.shows("#party", "New")
            await tab.page.close()
