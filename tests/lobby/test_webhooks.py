"""Results reach the backend, signed, whatever happens to rooms, hosts and the backend."""

import asyncio
import base64
import itertools
import json

import pytest
from aiohttp import web

from hordehost_director.match import Match
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.records import WEBHOOK_BATCHES
from hordehost_server.config.settings import HostSettings
from hordehost_server.webhooks import outbox, sender
from hordehost_server.webhooks.endpoint import Failure, endpoint_of, signature
from hordehost_server.webhooks.payloads import Webhook
from tests.lobby.helpers import (
    TICKET_SECRET,
    WEBHOOK_SECRET,
    Backend,
    documented,
    is_signed,
    receiver,
    ticket,
)
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated

ROUNDS = ("rounds.countdown=0", "rounds.time_limit=2", "rounds.outcome_time=0")


async def host(world, name, *overrides, **settings):
    return await world.host(name, [busy_scenario(*ROUNDS, *overrides)], **settings)


async def round_ends(player):
    await until(lambda: player.client.replica.round["outcome"])


def stored_webhooks(world):
    return [name for collection, name in world.store.entries if collection.startswith("letters:")]


def endpoint(url, secret=WEBHOOK_SECRET):
    return endpoint_of(HostSettings(webhook_url=url, webhook_secret=secret))


def test_the_signature_is_that_of_the_standards_own_example():
    key = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")

    signed = signature([key], "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')

    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize(
    ("url", "secret", "why"),
    [
        ("ftp://127.0.0.1/hook", WEBHOOK_SECRET, "http:// or https://"),
        ("http://127.0.0.1/hook", None, "needs HORDEHOST_WEBHOOK_SECRET"),
        ("http://127.0.0.1/hook", "whsec_c2hvcnQ=", "at least 24 bytes"),
        ("http://127.0.0.1/hook", "correct-horse-battery-staple-horse!", "in base64"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_the_start(url, secret, why):
    with pytest.raises(UserError, match=why):
        endpoint(url, secret)


async def test_a_post_is_signed_with_each_secret_and_follows_no_redirect():
    answers = [
        web.Response(status=307, headers={"Location": "/elsewhere"}),
        web.Response(status=429, headers={"Retry-After": "7"}),
        web.Response(status=204),
    ]

    async def answer(_):
        return answers.pop(0)

    async with receiver(answer) as (url, requests):
        backend = endpoint(url, f"whsec_{'A' * 32} {WEBHOOK_SECRET}")
        outcomes = [await backend.post("msg_1", b"{}") for _ in range(3)]
        await backend.close()
    unreachable = await backend.post("msg_1", b"{}")
    await backend.close()

    assert outcomes == [Failure("HTTP 307"), Failure("HTTP 429", 7), None]
    assert [(path, is_signed(*rest)) for path, *rest in requests] == [("/hook", True)] * 3
    assert unreachable.reason.startswith("cannot connect") and "/hook" not in unreachable.reason


@simulated
async def test_a_result_says_what_the_players_were_told_and_who_they_are(world):
    world.backend = Backend()
    await host(world, "a", "rounds.time_limit=8", ticket_secret=TICKET_SECRET)
    ann = await world.player("r", ticket=ticket("id-1", name="Ann"))
    await round_ends(ann)
    await asyncio.sleep(1)

    ((_, webhook),), told = world.backend.taken, ann.client.replica.round
    result, (player,) = webhook["data"], webhook["data"]["players"]
    assert (webhook["type"], webhook["room"], webhook["scenario"]) == ("round.ended", "r", "busy")
    assert all(result[key] == told[key] for key in ("outcome", "reason", "seconds", "killed"))
    assert (player["player"], player["name"]) == ("id-1", "Ann")
    assert player["kills"] == told["kills"][0] > 0
    assert not stored_webhooks(world)
    example = json.loads(documented("webhooks.md", "json"))
    assert [*example, *example["data"], *example["data"]["players"][0]] == [
        *webhook,
        *result,
        *player,
    ]


@simulated
async def test_a_result_is_retried_less_and_less_often_long_after_its_room_and_host_are_gone(world):
    world.backend = backend = Backend(is_up=False)
    a = await host(world, "a", "rounds.count=1")
    await round_ends(ann := await world.player("r"))
    await ann.client.close()
    await asyncio.sleep(70)
    gaps = [later - earlier for earlier, later in itertools.pairwise(backend.attempts)]
    assert not a.rooms and 5 <= len(gaps) <= 7 and gaps[0] < 1.1 and gaps[-1] > 15

    a.kill()
    backend.is_up = True
    await host(world, "b")
    await asyncio.sleep(35)

    assert [webhook["data"]["round"] for _, webhook in backend.taken] == [1]
    assert not stored_webhooks(world) and not await world.store.read_collection(WEBHOOK_BATCHES)


@pytest.mark.parametrize("step", ["transact sent", "transact done"])
@pytest.mark.parametrize("writes_after", range(3))
def test_a_crash_around_a_results_commit_loses_nothing_and_a_repeat_has_the_same_id(
    step, writes_after
):
    async def story(world):
        world.backend = Backend()
        a, _ = [await host(world, name, "rounds.count=1") for name in "ab"]
        await world.player("r", a)
        round_manager, countdown = (
            a.rooms["r"].room.match.round_manager,
            itertools.count(writes_after, -1),
        )

        def crash(node, now):
            if node is a and now == step and round_manager.state.outcome and next(countdown) == 0:
                a.kill()

        world.on_step = crash
        await asyncio.sleep(8)

        assert not a.alive and not stored_webhooks(world)
        assert len({json.dumps(webhook) for webhook in world.backend.taken}) == 1

    simulate(story)


@simulated
async def test_nothing_is_posted_before_its_tick_is_committed(world):
    world.backend = Backend()
    a = await host(world, "a")
    await world.player("r")
    round_manager = a.rooms["r"].room.match.round_manager
    world.on_step = lambda *_: setattr(a, "cut_off", bool(round_manager.state.outcome))

    await asyncio.sleep(10)
    assert a.cut_off and not world.backend.attempts
    world.on_step, a.cut_off = lambda *_: None, False
    await asyncio.sleep(1)
    assert len(world.backend.taken) == 1


@simulated
async def test_a_round_whose_players_all_vanish_still_has_a_result(world):
    world.backend = Backend()
    await host(world, "a", "rounds.time_limit=0")
    ann = await world.player("r", name="Ann")
    await asyncio.sleep(1)

    await ann.client.close(leave=False)
    await asyncio.sleep(35)

    ((_, webhook),) = world.backend.taken
    assert (webhook["data"]["outcome"], webhook["data"]["reason"]) == ("defeat", "abandoned")
    assert [(p["name"], p["status"]) for p in webhook["data"]["players"]] == [("Ann", "away")]


@simulated
async def test_a_store_that_lost_its_writes_is_given_the_webhooks_again(world):
    world.backend = Backend(is_up=False)
    await host(world, "a", "rounds.count=1")
    await round_ends(await world.player("r"))
    before = stored_webhooks(world)

    world.store.entries.clear()
    await asyncio.sleep(1)

    assert stored_webhooks(world) == before != []


def test_a_webhook_that_no_backend_takes_is_given_up_in_the_end(monkeypatch):
    monkeypatch.setattr(sender, "GIVE_UP_S", 5)

    async def story(world):
        world.backend = Backend(is_up=False)
        a = await host(world, "a", "rounds.count=1")
        await round_ends(await world.player("r"))
        assert len(a.host.session.outbox.pending) == 1
        await asyncio.sleep(20)
        assert not a.host.session.outbox.pending and not stored_webhooks(world)

    simulate(story)


@simulated
async def test_a_step_of_the_clock_gives_no_webhook_up(world):
    world.backend = Backend(is_up=False)
    a = await host(world, "a", "rounds.count=1")
    await round_ends(await world.player("r"))
    before = stored_webhooks(world)
    a.kill()
    world.step_clock(2 * sender.GIVE_UP_S)

    await host(world, "b", "rounds.count=1")
    await asyncio.sleep(10)

    assert stored_webhooks(world) == before != []


async def test_storage_is_bounded_and_dispatches_leave_space_for_results(monkeypatch):
    monkeypatch.setattr(outbox, "BYTES_MAX", 40 * outbox.LEAST_BYTES)
    waiting = outbox.WebhookOutbox("host")

    for kind, is_result in (("dispatch", False), ("result", True)):
        waiting.attach(Webhook(f"{kind} {n}", b"{}", is_result) for n in range(100)).on_stored()

    assert [name.split()[0] for _, name in waiting.pending] == ["dispatch"] * 10 + ["result"] * 30


@pytest.mark.parametrize("seed", range(3))
def test_every_dispatch_of_a_tick_that_was_played_arrives_despite_crashes_and_outages(
    seed, monkeypatch
):
    step = Match.step

    def dispatch(match, commands=()):
        events = step(match, commands)
        match.timeline.dispatches.append(("beat", {"n": match.tick}))
        return events

    monkeypatch.setattr(Match, "step", dispatch)
    monkeypatch.setattr(outbox, "BATCH_BYTES", 20 * outbox.LEAST_BYTES)

    async def story(world):
        world.backend = backend = Backend()
        for name in "abcd":
            await world.host(name)
        client = (await world.player("r")).client
        for turn in range(3):
            backend.is_up = turn % 2 == seed % 2
            await asyncio.sleep(world.random.uniform(1, 3))
            (owner,) = await until(lambda: world.owners("r"))
            node = world.nodes[f"ws://{owner}"]
            if turn == 1:
                await node.stop()
            else:
                node.kill()
        await client.close()
        backend.is_up = True
        await asyncio.sleep(65)

        ticks = sorted(n for _, n in {(name, it["data"]["n"]) for name, it in backend.taken})
        assert ticks == list(range(1, len(ticks) + 1)) and len(ticks) >= client.replica.tick
        assert {webhook["type"] for _, webhook in backend.taken} == {"game.beat"}
        assert (
            not stored_webhooks(world)
            and len(await world.store.read_collection(WEBHOOK_BATCHES)) <= 1
        )

    simulate(story, seed=seed)
