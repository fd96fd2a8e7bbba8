"""Where a save is kept, and for how long."""

import asyncio
import base64
import json
import random
import time

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from hordehost_client import Client, RefusedError, ResumeSave
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.saves.records import CONTENTS, DAY_S, OUTGOING, SAVES
from hordehost_server.config.settings import HostSettings
from hordehost_server.process import closing
from hordehost_server.webhooks import outbox, sender
from hordehost_tools.cli import app
from tests.lobby.helpers import TICKET_SECRET, Backend, documented, rejection, ticket
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated
from tests.saves.helpers import (
    GAME,
    hosts,
    leave,
    posted,
    resume,
    saved,
    stored,
    suspend,
    token_of,
)

TO_BACKEND = "saves.to=backend"
OLD_KEY, NEW_KEY = "a" * 32, "b" * 32


async def delivered(world):
    await asyncio.sleep(1)
    (body,) = posted(world, "match.saved").values()
    return body["data"]


def put_back(node, sealed):
    return node.host.perform(lambda session: session.saves.put_back(sealed))


@simulated
async def test_a_save_expires_by_the_hosts_count_and_leaves_nothing_behind(world):
    node, (early,) = await saved(world, f"saves.keep_days={100 / DAY_S}", size=1)
    read, collections = world.store.read_collection, set()
    world.store.read_collection = lambda name: collections.add(name) or read(name)
    world.step_clock(365 * DAY_S)

    await asyncio.sleep(110)
    assert stored(world, CONTENTS) and not collections & {SAVES, CONTENTS}
    await asyncio.sleep(75)

    assert await rejection(resume(world, early, node)) == "unknown_save"
    assert not [key for key in world.store.entries if "save" in repr(key)]


@simulated
async def test_a_save_goes_to_the_backend_and_comes_back_once(world):
    world.backend = Backend()
    (node,) = await hosts(world, "a", TO_BACKEND, ticket_secret=TICKET_SECRET)
    ann = {"ticket": ticket("ann", claims={"class": "necromancer"})}
    (token,) = await suspend([await world.player("run", **ann)])
    data = await delivered(world)
    example = json.loads(documented("saves.md", "json"))["data"]
    assert [*data, *data["players"][0]] == [*example, *example["players"][0]]
    assert b"necromancer" not in base64.b64decode(data["sealed"]) and token not in repr(data)
    assert not stored(world, CONTENTS) and not stored(world, OUTGOING)
    assert await rejection(resume(world, token, **ann)) == "save_not_here"

    await put_back(node, data["sealed"])
    await leave(world, [await resume(world, token, **ann)])

    with pytest.raises(UserError, match="has been used"):
        await put_back(node, data["sealed"])
    assert await rejection(resume(world, token, **ann)) == "save_used"


@simulated
async def test_a_sealed_save_that_was_changed_is_refused(world):
    world.backend, dice = Backend(), random.Random(1)
    node, _ = await saved(world, TO_BACKEND, size=1)
    whole = base64.b64decode((await delivered(world))["sealed"])

    for at in (*range(70), *dice.sample(range(len(whole)), 20)):
        flipped = whole[:at] + bytes([whole[at] ^ 1 << dice.randrange(8)]) + whole[at + 1 :]
        for changed in (flipped, whole[:at]):
            with pytest.raises(UserError, match=r"was changed|damaged|format|later release"):
                await put_back(node, base64.b64encode(changed).decode())
    assert not stored(world, CONTENTS)


@pytest.mark.parametrize("fault", ["no endpoint", "down", "outbox full", "too large"])
def test_a_save_that_does_not_reach_the_backend_stays_in_the_store(monkeypatch, fault):
    monkeypatch.setattr(sender, "GIVE_UP_S", 2)
    if fault == "outbox full":
        monkeypatch.setattr(outbox, "BYTES_MAX", 0)
    if fault == "too large":
        monkeypatch.setattr(closing, "POSTED_BYTES_MAX", 100)

    async def story(world):
        world.backend = None if fault == "no endpoint" else Backend(is_up=fault != "down")
        node, (token,) = await saved(world, TO_BACKEND, size=1)
        await until(lambda: not node.host.session.outbox.pending)

        assert fault != "too large" or (await delivered(world))["sealed"] is None
        assert await (await resume(world, token)).is_playing(1)

    simulate(story)


def test_only_the_operators_key_brings_a_save_into_a_new_store(monkeypatch):
    async def export(world):
        world.backend = Backend()
        _, (token,) = await saved(world, TO_BACKEND, size=1, save_secret=OLD_KEY)
        return token, (await delivered(world))["sealed"]

    async def bring_back(world):
        (stranger,) = await hosts(world, "a", save_secret=NEW_KEY)
        with pytest.raises(UserError, match="--save-secret"):
            await put_back(stranger, sealed)
        (node,) = await hosts(world, "b", save_secret=f"{NEW_KEY} {OLD_KEY}")
        with (
            monkeypatch.context() as patch,
            pytest.raises(UserError, match=r"^the save has expired"),
        ):
            patch.setattr(time, "time", lambda now=time.time(): now + 31 * DAY_S)  # noqa: B008
            await put_back(node, sealed)

        await put_back(node, sealed)
        assert await (await resume(world, token)).is_playing(1)

    token, sealed = simulate(export)
    simulate(bring_back, seed=1)
    with pytest.raises(ValidationError, match="at least 32"):
        HostSettings(save_secret=f"{NEW_KEY} short")


async def test_an_admin_lists_exports_imports_and_revokes_a_save(site, tmp_path):
    host, file = await site.host(GAME), tmp_path / "run.save"

    async def rooms(*args):
        args = ["rooms", *map(str, args), "--store", site.store, "--json"]
        run = await asyncio.to_thread(CliRunner().invoke, app, args, catch_exceptions=False)
        return json.loads(run.stdout)

    async with Client(host.url, "run", name="Ann", options={"lives": 2}) as client:
        assert (await site.overview())["rooms"][0]["options"]["lives"] == 2
        await client.request("save")
        token = await token_of(client)
    (row,) = (await rooms("saves"))["saves"]
    assert (row["scenario"], row["used"], row["players"][0]["name"]) == ("yard", False, "Ann")

    await rooms("export-save", row["save"], file, "--remove")
    with pytest.raises(RefusedError, match="save_not_here"):
        await Client(host.url, ResumeSave(token)).connect()
    file.write_text(file.read_text() + " " * 100_000)  # More than other requests may have.
    await rooms("import-save", file)
    async with site.admin() as admin:
        assert (await admin.call_any(f"/saves/{row['save']}"))["sealed"]
        with pytest.raises(UserError, match="no save 'nothing'"):
            await admin.call_any("/saves/nothing")

    await rooms("revoke-save", row["save"])
    with pytest.raises(RefusedError, match="save_used"):
        await Client(host.url, ResumeSave(token)).connect()
