"""The sync check, from a game's view to the host's verdict and back."""

import asyncio
import dataclasses
from collections import deque

import pytest

from hordehost_client import Shown
from hordehost_protocol.replication.sync import PROBLEMS
from hordehost_protocol.wire import state
from hordehost_protocol.wire.motion import FINE
from tests.rig.simulation import busy_scenario, simulate, simulated


def shift(view, field, metres):
    x, y, z = getattr(view.enemies[0], field)
    setattr(view.enemies[0], field, [x + metres, y, z])


FAULTS = {
    "missing": lambda view: view.enemies.pop(0),
    "extra": lambda view: view.enemies.append(Shown(1, "grunt", [0, 0, 0], [0, 0, 0])),
    "duplicate": lambda view: view.enemies.append(view.enemies[0]),
    "spawn_spot": lambda view: shift(view, "spawned_at", 1),
    "drift": lambda view: shift(view, "position", 1.6),
    "wave": lambda view: view.waves.update(Ring=7),
    "peer_spawned": lambda view: view.enemies.append(Shown(0, "brute", [1, 0, 1], [1, 0, 1])),
}


class Game:
    """Shows the replica, spoilt by `fault`."""

    def __init__(self, client):
        self.client, self.fault, self.repairs = client, None, []
        client.view = self.view
        client.on("repair", lambda notice: self.repairs.append(notice["problems"]))

    def view(self):
        view = self.client.replica.view()
        view.enemies.sort(key=lambda shown: shown.id)
        if self.fault:
            self.fault(view)
        return view

    async def verdict(self):
        digests = self.client.digests
        while self.client.digests == digests:
            await asyncio.sleep(0.01)
        return self.client.sync_report


async def calm_game(world, *overrides, **options):
    """Enemies stand round a player who does not shoot. Enemy 1 has come and gone."""
    await world.host("a", [busy_scenario("players.invulnerable=true", *overrides)])
    game = Game((await world.player("r", idle=True, **options)).client)
    await asyncio.sleep(1)
    await game.client.request("despawn", id=1)
    await asyncio.sleep(4)
    assert (await game.verdict()).ok
    return game


@pytest.mark.parametrize("problem", PROBLEMS)
def test_each_fault_is_named_counted_once_and_then_cleared(problem):
    async def story(world):
        game = await calm_game(world)

        game.fault = FAULTS[problem]
        at_once = not (await game.verdict()).ok
        await game.verdict()
        report = await game.verdict()

        assert at_once == (problem in ("duplicate", "peer_spawned"))
        assert [found.kind for found in report.problems] == [problem]
        assert report.counts == {**dict.fromkeys(PROBLEMS, 0), problem: 1}
        assert problem in report.recent[0]
        assert game.repairs[-1] == report.problems
        assert world.nodes["ws://a"].rooms["r"].room.state.resend.records[0].sync.report == report

        game.fault = None
        report = await game.verdict()

        assert (report.ok, report.total) == (True, 1)

    simulate(story)


@simulated
async def test_a_difference_in_one_digest_alone_does_not_count(world):
    game = await calm_game(world)

    for fault in ("missing", None, "missing", "drift", "missing", None):
        game.fault = FAULTS.get(fault)
        report = await game.verdict()

    assert report.total == 0


@simulated
async def test_drift_within_the_tolerance_does_not_count(world):
    game = await calm_game(world, "sync.tolerance=1.7")

    game.fault = FAULTS["drift"]

    assert [(await game.verdict()).total for _ in range(3)] == [0, 0, 0]


@pytest.mark.parametrize("exact", [True, False], ids=["exact", "view"])
@pytest.mark.parametrize("centimetres", [1, 500])
def test_the_host_repairs_a_replica_that_has_gone_wrong(centimetres, exact):
    async def story(world):
        game = await calm_game(world, exact=exact)
        replica = game.client.replica
        game.client.view = None

        row = replica.table[:, state.ID] == 2
        if exact:
            replica.table[row, state.Y] += centimetres
        else:
            replica._extrapolated._fine[row, 1] += centimetres * FINE
        verdicts = [(await game.verdict()).ok for _ in range(3)]

        assert verdicts == [True, False, True]
        assert game.client.sync_report.counts["drift"] == 1
        assert replica.enemies[2]["position"][1] == 0

    simulate(story)


@simulated
async def test_a_fault_is_found_among_more_enemies_than_one_reply_can_hold(world):
    game = await calm_game(world, "directors.Ring.max_alive=700", "directors.Ring.rate=500")

    game.fault = lambda view: view.enemies.pop(600)
    await game.verdict()
    report = await game.verdict()

    assert [(problem.kind, problem.subject) for problem in report.problems] == [("missing", 602)]


@simulated
async def test_a_report_survives_a_hand_off(world):
    game = await calm_game(world)
    game.fault = FAULTS["duplicate"]
    await game.verdict()
    await world.host("b")

    await world.nodes["ws://a"].stop()
    await game.verdict()
    report = await game.verdict()

    assert (game.client.host, report.ok, report.total) == ("b", False, 1)


@simulated
async def test_an_honest_game_that_shows_everything_a_second_late_has_no_problem(world):
    await world.host("a")
    client = (await world.player("r")).client
    views = deque([client.replica.view()], maxlen=21)
    client.on("frame", lambda _: views.append(client.replica.view()))
    client.view = lambda: dataclasses.replace(views[0], delay=1.0)

    await asyncio.sleep(60)

    assert client.event_counts["despawned"] > 30
    assert (client.digests >= 29, client.sync_report.total) == (True, 0)


@simulated
async def test_no_digest_is_sent_when_the_check_is_off(world):
    await world.host("a", [busy_scenario("sync.enabled=false")])
    client = (await world.player("r")).client

    await asyncio.sleep(10)

    assert (client.digests, client.replica.tick > 190) == (0, True)
