"""What the tests of saves and of data in share."""

import asyncio
from functools import cache
from pathlib import Path

import pytest

from hordehost_client import ResumeSave, SuspendedError
from hordehost_director.loading.loader import load_compiled
from tests.rig.audit import replayed

GAME = Path(__file__).parent / "game" / "scenario.yaml"


@cache
def game(*overrides):
    return load_compiled(GAME, overrides)


async def hosts(world, names="a", *overrides, **settings):
    return [await world.host(name, [game(*overrides)], **settings) for name in names]


async def party(world, node, size=2, seconds=1):
    players = [await world.player("run", node, name=f"P{n}") for n in range(size)]
    await asyncio.sleep(seconds)
    return players


async def token_of(client):
    """Waits for the client to end."""
    with pytest.raises(SuspendedError) as caught:
        async with asyncio.timeout(60):
            while True:
                await client.next_frame()
    return caught.value.save


async def suspend(players, **args):
    """Returns each player's save token. A crash may cost the request its reply."""
    asking = players[0].client.request("save", **args)
    await asyncio.gather(asking, return_exceptions=True)
    return [await token_of(player.client) for player in players]


async def saved(world, *overrides, size=2, **settings):
    """A host, and the tokens of a party that has played there."""
    (node,) = await hosts(world, "a", *overrides, **settings)
    return node, await suspend(await party(world, node, size))


async def resume(world, token, *nodes, **options):
    return await world.player(ResumeSave(token), *nodes, **options)


def stored(world, collection):
    return [name for on, name in world.store.entries if on == collection]


def posted(world, kind):
    """By webhook id, since a post may come twice."""
    return {key: body for key, body in world.backend.taken if body["type"] == kind}


def truth_of(world, room):
    return replayed(world.recordings, room, [game().rules])


async def leave(world, players):
    for player in players:
        await player.client.close()
    await asyncio.sleep(1)
