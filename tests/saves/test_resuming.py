"""From `game.suspend()` to playing on."""

import asyncio
import shutil

import pytest

from hordehost_client import Client, FindRoom, RefusedError, ResumeSave
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import from_rows
from hordehost_protocol.encoding import unpack
from hordehost_server.cluster.records import ROOMS, SCENARIOS
from hordehost_server.cluster.saves import contents
from hordehost_server.cluster.saves.records import CONTENTS, USED
from hordehost_server.process import admin
from hordehost_tools.replay.playback import Playback
from tests.lobby.helpers import TICKET_SECRET, Backend, rejection, ticket
from tests.rig.audit import faults
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated
from tests.saves.helpers import (
    GAME,
    game,
    hosts,
    leave,
    party,
    posted,
    resume,
    saved,
    stored,
    suspend,
    token_of,
    truth_of,
)


@simulated
async def test_the_same_fight_goes_on_with_everyone_in_their_seat(world):
    world.backend = Backend()
    a, b = await hosts(world, "ab")
    before = await party(world, a, 3, seconds=3)
    watcher = await world.player("run", a, idle=True, spectate=True)
    match = a.rooms["run"].room.match
    tokens = await suspend(before)
    assert await token_of(watcher.client) is None
    assert len(set(tokens)) == 3 and not a.rooms and before[0].client.event_counts["suspended"]
    checkpoint, enemies = match.checkpoint(), before[0].client.replica.enemies

    after = await asyncio.gather(*map(resume, [world] * 3, tokens[::-1], (a, b, b)))

    assert [player.client.seat for player in after] == [2, 1, 0]
    (room,) = {player.client.room for player in after}
    assert enemies and after[0].client.replica.enemies.keys() == enemies.keys()
    assert all([await player.is_playing(1) for player in after])
    assert after[0].client.replica.props["resumes"] == 1
    await asyncio.sleep(3)
    assert not posted(world, "round.ended") and not stored(world, CONTENTS)
    await leave(world, after)
    truth, recording = truth_of(world, room)
    assert recording.end and not any(faults(player.events, truth) for player in after)
    assert Playback(recording).first_tick == match.tick + 1
    uninterrupted = Match.restore(game(), checkpoint)
    for tick in recording.ticks():
        result = uninterrupted.step(from_rows(unpack(tick.commands)))
    assert result.seq == max(truth) and truth_of(world, "run")[1].end
    (ended,) = posted(world, "round.ended").values()
    assert [ended["from_save"]] == [
        each["data"]["save"] for each in posted(world, "match.saved").values()
    ]


@simulated
async def test_the_room_stands_still_until_the_party_is_back_or_the_time_is_up(world):
    node, tokens = await saved(world, size=3)
    await hosts(world, "b")  # A client that took the pause for trouble would go there.
    first, pauses = await resume(world, tokens[0], node), []
    first.client.on("paused", pauses.append)
    tick = first.client.replica.tick

    await asyncio.sleep(5)
    assert first.client.replica.tick == tick and "disconnected" not in first.notices
    assert pauses[-1]["waiting"] == [1, 2] and 2.5 < pauses[-1]["seconds"] < 3.5
    await resume(world, tokens[1])
    await asyncio.sleep(2)
    assert first.client.replica.tick == tick + 1 and pauses[-1]["waiting"] == [2]

    assert await first.is_playing(2)
    await asyncio.sleep(8)  # Longer than the grace of one who drops.
    assert (await resume(world, tokens[2])).client.seat == 2


@simulated
async def test_bot_teammates_play_on_and_nobody_waits_for_them(world):
    world.backend = Backend()
    node, (token,) = await saved(world, "players.bots={stand_in: false}", size=1)

    player = await resume(world, token)

    assert await player.is_playing(1) and len(player.client.replica.players) == 4
    shown = await node.host.perform(lambda session: admin._inspect(session, player.client.room, {}))
    assert [each["name"] for each in shown["party"]] == ["P0", "Bot 2", "Bot 3", "Bot 4"]
    assert [each["bot"] for each in shown["party"]] == [False, True, True, True]
    await player.client.close(leave=False)
    await asyncio.sleep(7)
    (save,), (result,) = (posted(world, kind).values() for kind in ("match.saved", "round.ended"))
    assert [each["seat"] for each in save["data"]["players"]] == [0]
    assert [each["status"] for each in result["data"]["players"]] == ["away"] + 3 * ["present"]


@simulated
async def test_a_player_who_was_away_gets_their_token_though_the_rooms_name_is_taken(world):
    (node,) = await hosts(world)
    present, away = await party(world, node)
    resume_token = away.client.token
    await away.client.close(leave=False)
    await suspend([present])
    tokens = []

    for _ in range(2):
        with pytest.raises(RefusedError, match="suspended and saved") as caught:
            await world.player("run", token=resume_token)
        tokens.append(caught.value.save)
        await world.player("run")

    assert tokens[0] == tokens[1] and (await resume(world, tokens[0])).client.seat == 1
    guessed = ("0" * 32) + resume_token[32:]
    assert await rejection(world.player("run", token=guessed)) == "seat_expired"


@pytest.mark.parametrize("reusable", [False, True])
def test_a_save_is_used_once_unless_it_is_reusable(tmp_path, reusable):
    async def story(world):
        _, (token,) = await saved(world, f"saves.reusable={reusable}", size=1)
        first = await resume(world, token)
        tick = first.client.replica.tick
        await asyncio.sleep(1)
        await leave(world, [first])

        if reusable:
            assert (await resume(world, token)).client.replica.tick == tick
        else:
            assert await rejection(resume(world, token)) == "save_used"

    simulate(story, tmp_path)


@simulated
async def test_a_room_that_nobody_enters_leaves_its_save_unused(world):
    world.backend = Backend()
    node, (token,) = await saved(world, size=1, parked_timeout=5)
    found = await Client(node.url, "any")._dialer.ask_lobby(ResumeSave(token), None, 5)
    watching = world.player(FindRoom(found.code), spectate=True, connect_timeout=1)
    assert await rejection(watching) == "busy"

    await until(lambda: not node.rooms, 60)

    assert not posted(world, "round.ended")
    assert await (await resume(world, token)).is_playing(1)


@simulated
async def test_a_token_cannot_be_made_up(world):
    _, (token, _) = await saved(world)
    save_id, _, signature = token.split(".")

    for forged in (f"{save_id}.1.{signature}", save_id, token[:-1], "é" * 16, "save_" + "0" * 12):
        assert await rejection(resume(world, forged)) == "unknown_save"
    assert not stored(world, ROOMS)


@simulated
async def test_with_tickets_a_seat_goes_only_to_its_own_player(world):
    (node,) = await hosts(world, ticket_secret=TICKET_SECRET)
    tickets = ticket("ann", claims={"class": "mage"}), ticket("bob"), ticket("cat")
    ann, _, cat = await suspend([await world.player("run", ticket=each) for each in tickets])
    save_id = ann.partition(".")[0]

    assert await rejection(resume(world, ann)) == "ticket_required"
    assert await rejection(resume(world, ann, ticket=ticket("eve"))) == "forbidden"
    assert await rejection(resume(world, save_id, ticket=ticket("eve"))) == "unknown_save"
    assert (
        await rejection(resume(world, ann, ticket=ticket("ann", role="spectator"))) == "forbidden"
    )
    assert not node.rooms

    bob = (await resume(world, save_id, ticket=ticket("bob"))).client
    intruder = Client(node.url, bob.room, ticket=ticket("eve"))
    intruder._wanted, intruder._enter = (
        ResumeSave(cat),
        lambda: intruder._dialer.dial(intruder._next_hello, None, False, 1),
    )
    assert await rejection(intruder.connect()) == "forbidden"
    by_code = (await world.player(FindRoom(bob.code), ticket=ticket("cat"))).client
    by_token = (await resume(world, ann, ticket=ticket("ann"))).client
    assert (by_token.seat, bob.seat, by_code.seat) == (0, 1, 2)
    assert (await by_token.request("describe"))["claims"] == {"class": "mage"}


@simulated
async def test_a_player_with_too_many_rooms_cannot_resume_another(world):
    await hosts(world, ticket_secret=TICKET_SECRET)
    ann = {"ticket": ticket("ann"), "address": "203.0.113.5", "idle": True}
    (token,) = await suspend([await world.player("run", **ann)])
    for number in range(4):
        await world.player(f"other{number}", **ann)

    assert await rejection(resume(world, token, **ann)) == "too_many_rooms"


@pytest.mark.parametrize("when", ["building", "there"])
def test_a_save_holds_its_scenario_and_its_generated_map(tmp_path, when):
    async def story(world):
        (old,) = await hosts(world)
        players = await party(world, old, 1)
        replica = players[0].client.replica
        if when == "there":
            await players[0].client.request("go", level="maze")
            await until(lambda: replica.scenario["level"] == "maze")
        (token,) = await suspend(players, level="maze" if when == "building" else "")
        await old.stop()
        await hosts(world, "b", "players.health=7")
        await until(lambda: game().hash not in stored(world, SCENARIOS), 70)

        player = await resume(world, token)
        await until(lambda: player.client.replica.scenario["level"] == "maze")
        await hosts(world, "c", "players.health=7")
        await asyncio.sleep(0.5)
        world.nodes["ws://b"].kill()

        assert await player.is_playing() and player.client.replica.players[0]["health"] > 7
        mesh = player.client.replica.scenario["mesh"]
        assert when == "building" or mesh == replica.scenario["mesh"]
        await leave(world, [player])
        assert mesh in truth_of(world, player.client.room)[1].meshes()

    simulate(story, tmp_path)


def test_a_host_that_cannot_play_a_save_does_not_use_it_up(tmp_path, monkeypatch):
    rules = shutil.copytree(GAME.parent, tmp_path / "game") / "rules.py"
    rules.write_text(rules.read_text().replace('"yard", State', '"yard", State, version=2'))

    async def story(world):
        old, (token,) = await saved(world, size=1)
        await old.stop()
        new = await world.host("b", [load_compiled(rules.with_name("scenario.yaml"))])
        with pytest.raises(RefusedError, match=r"incompatible: .* needs the rules 'yard', version"):
            await resume(world, token)

        await hosts(world, "c")
        with monkeypatch.context() as patch, pytest.raises(RefusedError, match="has format 1"):
            patch.setattr(contents.FORMAT, "number", 0)
            await resume(world, token, new)

        assert not stored(world, USED)
        assert (await resume(world, token, new)).client.host == "c"

    simulate(story)


@simulated
async def test_a_resumed_match_can_be_saved_again(world):
    _, (token,) = await saved(world, size=1)
    (second,) = await suspend([await resume(world, token)])

    assert await rejection(resume(world, token)) == "save_used"
    assert (await resume(world, second)).client.replica.props["resumes"] == 2


@simulated
async def test_a_player_who_gives_up_waiting_for_the_party_does_not_use_the_save_up(world):
    _, tokens = await saved(world)
    early = await resume(world, tokens[0])
    await asyncio.sleep(5)
    await early.client.close()
    await until(lambda: not world.owners(early.client.room), 120)

    players = [await resume(world, token) for token in tokens]

    assert [player.client.seat for player in players] == [0, 1]
    assert await players[0].is_playing()
