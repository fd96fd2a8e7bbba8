"""The JavaScript client on real hosts."""

import asyncio
import signal
import time
from contextlib import asynccontextmanager

import jwt
import pytest

from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.js.node import BUSY, NodeBot, read_events, script
from tests.rig.processes import until

both_formats = pytest.mark.parametrize("format", ["msgpack", "json"])


@asynccontextmanager
async def python_bots(host, room, count, folder):
    prepare_process()
    pool, over = BotPool(BotPlan([host.url], [room], count, events=folder)), asyncio.Event()
    playing = asyncio.create_task(pool.run(over.is_set))
    try:
        await until(lambda: pool.seconds > 0, 60)
        yield pool
    finally:
        over.set()
        await playing


async def test_node_and_python_agree_on_every_event_through_a_hand_off_and_a_kill(site, tmp_path):
    first, *_ = await site.cluster(3, BUSY)
    url = f"{first.url}/rooms/r"

    async with python_bots(first, "r", 2, tmp_path) as pool:
        with (
            NodeBot(tmp_path, url, "Packed") as packed,
            NodeBot(tmp_path, url, "Spelled", "--format", "json") as spelled,
        ):
            watcher = pool.bots[0].client
            await watcher.request("set_sync", interval=0.25, grace=0)
            for how in (signal.SIGTERM, signal.SIGKILL):
                await asyncio.gather(packed.hears(50), spelled.hears(50))
                holder = next(each for each in site.hosts if each.name == watcher.host)
                await holder.stop(how)
                await until(lambda holder=holder: watcher.host != holder.name, 60)
            digests = watcher.digests
            await until(lambda: watcher.digests >= digests + 4, 60)
            await asyncio.gather(packed.hears(20), spelled.hears(20))
            summaries = [await packed.leave(), await spelled.leave()]
            await until(lambda: all(b.client.event_counts["player_left"] == 2 for b in pool.bots))

    assert pool.summary()["errors"] == 0
    for summary in summaries:
        assert (summary["error"], summary["migrations"] >= 2) == (None, True)
        assert not any(summary["report"]["counts"].values())
    for node, summary in zip((packed, spelled), summaries, strict=True):
        heard = node.events
        numbers = range(heard[0]["seq"], heard[-1]["seq"] + 1)
        assert any(e["event"] == "fired" and e["seat"] == summary["seat"] for e in heard)
        for log in ("r.0.jsonl", "r.1.jsonl"):
            by_number = {event["seq"]: event for event in read_events(tmp_path / log)}
            assert heard == [by_number[number] for number in numbers]


async def test_a_frozen_host_is_left_and_does_not_keep_node_from_ending(site, tmp_path):
    first, _ = await site.cluster(2, BUSY)
    with NodeBot(tmp_path, f"{first.url}/rooms/r", "Ann") as bot:
        await bot.hears(40)

        first.send_signal(signal.SIGSTOP)
        await bot.hears(40)
        summary = await bot.leave()

    numbers = [event["seq"] for event in bot.events]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert (summary["host"], summary["error"], bot.process.returncode) == ("b", None, 0)


@both_formats
async def test_requests_notices_and_custom_events_each_come_once_across_a_cut(url, format):
    seen = await script(
        """
        const { WebSocket: Real } = await import("ws");
        let socket;
        class WebSocket extends Real {
          constructor(...args) { socket = super(...args); }
        }
        const client = new Client(url, { format, WebSocket, scenario: "gifts" });
        const notices = [], gifts = [];
        client.on("notice", ({ data }) => notices.push(data.number));
        client.on("custom", ({ data }) => gifts.push(data.what));
        await client.connect();

        const asked = [...Array(40).keys()].map((at) => client.request("give", { what: `é${at}` }));
        await asked[10];
        socket.terminate();
        const results = await Promise.all(asked);
        const error = await client.request("giv").catch((error) => `${error}`);
        const late = await new Client(url, { format }).connect();
        const props = [late.room.props.get("last"), client.me.props.get("has")];
        await Promise.all([client.leave(), late.leave()]);
        return { results, notices, gifts, props, error, reconnects: client.stats.reconnects };
        """,
        url=url,
        format=format,
    )

    assert seen["results"] == seen["notices"] == list(range(1, 41))
    assert seen["gifts"] == [f"é{at}" for at in range(40)]
    assert (seen["props"], seen["reconnects"]) == ([{"what": "é39"}] * 2, 1)
    assert seen["error"].startswith("Rejected") and "give" in seen["error"]


@both_formats
async def test_the_opener_and_a_later_joiner_each_hear_their_own_greeting(url, format):
    heard = await script(
        """
        const clients = [], heard = [];
        for (const name of ["Guest 1", "Guest 2"]) {
          const client = await new Client(url, { format, name, scenario: "gifts" }).connect();
          heard.push((await client.next("custom")).data.who);
          clients.push(client);
        }
        await Promise.all(clients.map((client) => client.leave()));
        return heard;
        """,
        url=url,
        format=format,
    )

    assert heard == ["Guest 1", "Guest 2"]


async def test_a_host_with_a_key_takes_only_those_with_a_ticket(site, tmp_path):
    (tmp_path / "secret").write_text(secret := "0123456789abcdef" * 4)
    host = await site.host(BUSY, "--ticket-secret-file", tmp_path / "secret")
    claims = {"sub": "ann", "aud": "hordehost", "exp": int(time.time()) + 300, "name": "Ann"}

    seen = await script(
        """
        const refused = await new Client(`${host}/rooms/r`).connect().catch(({ code }) => code);
        const client = await new Lobby(host, { ticket: async () => ticket }).quickJoin();
        const { polygons } = await client.mesh();
        const seen = [refused, client.me.name, polygons.length > 0];
        await client.leave();
        return seen;
        """,
        host=host.url,
        ticket=jwt.encode(claims, jwt.Key.load(secret, "HS256"), "HS256"),
    )

    assert seen == ["ticket_required", "Ann", True]


async def test_a_token_takes_over_the_seat_and_the_earlier_client_is_told(url):
    seats, code = await script(
        """
        const other = await new Client(url).connect();
        const first = await new Client(url, { name: "Zoë" }).connect();
        const second = await new Client(url, { token: first.token }).connect();
        const { code } = await first.closed;
        const seats = [first.seat, second.seat, second.me.name];
        await Promise.all([other.leave(), second.leave()]);
        return [seats, code];
        """,
        url=url,
    )

    assert (seats, code) == ([1, 1, "Zoë"], "replaced")


@both_formats
async def test_the_host_finds_what_a_game_shows_wrongly(url, format):
    problems, lost = await script(
        """
        let lost;
        const view = () => ({
          enemies: [...client.room.enemies.values()]
            .filter(({ id }) => id !== lost)
            .map((it) => ({ ...it, position: it.position, spawned_at: it.spawn.position })),
        });
        const client = await new Client(url, { format, view }).connect();
        await client.request("set_sync", { interval: 0.25, grace: 0 });
        await client.next("frame", () => client.room.enemies.size);
        [lost] = client.room.enemies.keys();
        await client.next("verdict", () => client.report.problems.length);
        await client.leave();
        return [client.report.problems, lost];
        """,
        url=url,
        format=format,
    )

    assert [(each["kind"], each["subject"]) for each in problems] == [("missing", lost)]


@both_formats
async def test_friends_meet_by_code_and_by_quick_join_and_one_watches(host, format):
    seen = await script(
        """
        const lobby = (options) => new Lobby(host, { format, ...options });
        const ann = await lobby({ name: "Ann" }).create({ public: true, seats: 3 });
        const bob = await lobby({ name: "Bob" }).join(` ${ann.code.toLowerCase()} `);
        const cy = await lobby({ name: "Cy" }).quickJoin();
        const fan = await lobby({ spectate: true }).join(ann.code);
        const refusal = (joined) => joined.catch((error) => error.code);
        const refusals = [await refusal(lobby().join(ann.code)), await refusal(lobby().join("x"))];
        const names = [...fan.room.players.values()].map((player) => player.name);
        let listed;
        while (listed?.players !== 3) {
          await ann.next("frame", ({ tick }) => tick % 5 === 0);
          listed = (await lobby().list()).rooms.find((room) => room.code === ann.code);
        }
        await ann.request("kick", { seat: bob.seat });
        refusals.push((await bob.closed).code);
        await ann.request("set_room", { public: false });
        await Promise.all([ann, cy, fan].map((client) => client.leave()));
        return { names, refusals, joinable: listed.joinable, fan: [fan.seat, fan.input()] };
        """,
        host=host.url,
        format=format,
    )

    assert seen == {
        "names": ["Ann", "Bob", "Cy"],
        "refusals": ["room_full", "unknown_code", "kicked"],
        "joinable": False,
        "fan": [None, False],
    }


async def test_code_that_awaits_each_frame_misses_none_of_those_that_came_at_once(url):
    ticks = await script(
        """
        const client = await new Client(url).connect();
        const ticks = [client.room.tick];
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
        while (ticks.length < 8) ticks.push((await client.next("frame")).tick);
        await client.leave();
        return ticks;
        """,
        url=url,
    )

    assert ticks == list(range(ticks[0], ticks[0] + 8))
