"""Plays an example game while its hosts are killed: in play, in a travel, and in a save."""

import asyncio
import shutil
from collections import Counter
from pathlib import Path

from hordehost_client import Client
from hordehost_protocol.messages import CreateRoom, FindRoom, ResumeSave
from tests.rig.audit import faults, replayed, wait_for_end
from tests.rig.processes import until
from tests.rig.simulation import Player

EXAMPLES = Path(__file__).parents[2] / "examples"
GAMES = ("outbreak", "holdout", "survivors")
MOMENTS = ("play", "travel", "save")

_ON_DEMAND = """

@rules.on_message
def travel_now(game, player, level: str) -> None:
    game.travel(level)


@rules.on_message
def save_now(game, player) -> None:
    game.suspend()
"""


def on_demand(game, folder):
    """A copy of the game that also travels and saves when a player says so. Returns its file."""
    copy = shutil.copytree(EXAMPLES / game, Path(folder) / game)
    source = copy / "rules.py" if (copy / "rules.py").exists() else copy / "rules" / "__init__.py"
    source.write_text(source.read_text() + _ON_DEMAND)
    return copy / "scenario.yaml"


class CrashedGame:
    """`hosts` has `urls`, and `async replace(name)`, which kills one and starts another."""

    def __init__(self, hosts, compiled, chance):
        self._hosts, self._compiled, self._chance = hosts, compiled, chance
        self._logs, self._saves, self.killed = {}, {}, Counter()

    async def play(self, moments):
        first = await self._enter(CreateRoom(self._compiled.scenario.name))
        self._players = [first, await self._enter(FindRoom(first.client.code))]
        for moment in moments:
            await self._until_playing()
            await asyncio.sleep(self._chance.uniform(0.5, 4))
            await getattr(self, f"_crash_in_{moment}")()
            self.killed[moment] += 1
        await self._until_playing()
        await asyncio.sleep(4.5)  # For two digests.
        self.sync_problems = sum(each.client.sync_report.total for each in self._players)
        for player in self._players:
            await player.client.close()

    async def _enter(self, room):
        client = Client(self._hosts.urls, room, connect_timeout=60)
        player = await Player(client).start()
        client.on("saved", lambda event: self._saves.update({client.seat: event["save"]}))
        self._logs.setdefault(client.room, []).append(player.events)
        return player

    async def _until_playing(self):
        for player in self._players:
            assert await player.is_playing(60) and not player.task.done(), player.task
            await until(lambda c=player.client: not c.replica.is_held(c.seat), 60, "the level")

    async def _crash_after(self, most_s, action=None, **args):
        client = self._players[0].client
        request = asyncio.create_task(client.request(action, **args)) if action else None
        await asyncio.sleep(self._chance.uniform(0, most_s))
        await self._hosts.replace(client.host)
        if request:
            await asyncio.gather(request, return_exceptions=True)  # A save ends the client.

    async def _crash_in_play(self):
        await self._crash_after(0)

    async def _crash_in_travel(self):
        replica, level = (
            self._players[1].client.replica,
            self._chance.choice([*self._compiled.levels]),
        )
        visit = replica.visit
        await self._crash_after(0.3, "travel_now", level=level)
        await until(lambda: replica.visit > visit, 60, "the travel")

    async def _crash_in_save(self):
        self._saves.clear()
        await self._crash_after(0.12, "save_now")
        await until(lambda: len(self._saves) == 2, 60, "both saves")
        old, saves = self._players, dict(self._saves)
        entering = (self._enter(ResumeSave(saves[each.client.seat])) for each in old)
        self._players = await asyncio.gather(*entering)
        assert [each.client.seat for each in self._players] == [each.client.seat for each in old]

    def audit(self, recordings):
        """The faults in what players saw, and how many events that was. Each tick is replayed."""
        found, checked, last_seq = Counter(sync_problems=self.sync_problems), 0, 0
        for room, logs in self._logs.items():
            wait_for_end(recordings, room)
            truth, recording = replayed(recordings, room, [self._compiled.rules])
            found["no_final_hash"] += recording.end is None
            found["lost_in_a_save"] += min(truth) != last_seq + 1
            last_seq = max(truth)
            for seen in logs:
                found += faults(seen, truth)
                checked += len(seen)
        return +found, checked
