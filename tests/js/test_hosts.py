"""The JavaScript client on real hosts."""

import asyncio
import signal
from contextlib import asynccontextmanager

import pytest

from hordehost_tools.bots.swarm import Swarm, SwarmPlan, get_ready
from tests.js.node import BUSY, NodeBot, read_events, script
from tests.rig.processes import until

both_formats = pytest.mark.parametrize("format", ["msgpack", "json"])


@asynccontextmanager
async def python_bots(host, room, count, folder):
    get_ready()
    swarm, over = Swarm(SwarmPlan([host.url], [room], count, events=folder)), asyncio.Event()
    playing = asyncio.create_task(swarm.run(over.is_set))
    try:
        await until(lambda: swarm.seconds > 0, 60)
        yield swarm
    finally:
        over.set()
        await playing


async def test_node_and_python_agree_on_every_event_through_a_hand_off_and_a_kill(site, tmp_path):
    first, *_ = await asyncio.gather(*(site.host(BUSY) for _ in range(3)))
    url = f"{first.url}/rooms/r"

    async with python_bots(first, "r", 2, tmp_path) as swarm:
        with (
            NodeBot(tmp_path, url, "Packed") as packed,
            NodeBot(tmp_path, url, "Spelled", "--format", "json") as spelled,
        ):
            watcher = swarm.bots[0].client
            for how in (signal.SIGTERM, signal.SIGKILL):
                await asyncio.gather(packed.hears(100), spelled.hears(100))
                holder = next(each for each in site.hosts if each.name == watcher.host)
                await holder.stop(how)
                await until(lambda holder=holder: watcher.host != holder.name, 60)
            digests = watcher.digests
            await until(lambda: watcher.digests >= digests + 2, 60)
            await asyncio.gather(packed.hears(20), spelled.hears(20))
            summaries = [await packed.leave(), await spelled.leave()]
            await until(lambda: watcher.event_counts["player_left"] == 2)

    assert swarm.summary()["errors"] == 0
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
    first, _ = await asyncio.gather(site.host(BUSY), site.host(BUSY))
    with NodeBot(tmp_path, f"{first.url}/rooms/r", "Ann") as bot:
        await bot.hears(60)

        first.send_signal(signal.SIGSTOP)
        await bot.hears(60)
        summary = await bot.leave()

    numbers = [event["seq"] for event in bot.events]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert (summary["host"], summary["error"], bot.process.returncode) == ("b", None, 0)


@both_formats
async def test_a_burst_of_requests_is_answered_in_order_across_a_cut(url, format):
    totals, rejection, reconnects = await script(
        """
        const { WebSocket: Real } = await import("ws");
        let socket;
        class WebSocket extends Real {
          constructor(...args) { socket = super(...args); }
        }
        const client = await new Client(url, { format, WebSocket }).connect();
        const asked = Array.from({ length: 40 }, (_, at) =>
          client.request("prewarm", { kind: "brute", count: at + 1 }));
        await asked[10];
        socket.terminate();
        const results = await Promise.all(asked);
        const error = await client.request("spawn", { kind: "brut" }).catch((error) => error);
        await client.leave();
        return [results, `${error}`, client.stats.reconnects];
        """,
        url=url,
        format=format,
    )

    assert totals == [{"created": 1}] * 40
    assert rejection.startswith("Rejected") and "brute" in rejection
    assert reconnects == 1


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
        lost = (await client.next("spawned")).id;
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
