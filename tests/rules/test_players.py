"""What one player cannot do to a game: stop it, hold up its host, or arrange its result."""

import pytest

from hordehost_client import RequestError
from hordehost_director.core.errors import RulesError
from hordehost_protocol.commands import Request
from tests.match.game import Game, compile_scenario
from tests.rig.simulation import simulate

BUSY = """
@rules.timer
def later(game): pass

@rules.on_join
def equip(game, player):
    player.props.update(kept=1, dropped=2)
    game.after(60, later)

@rules.on_message
def count(game, player):
    game.state.count += 1
    return game.state.count

@rules.on_message
def meddle(game, player):
    game.state.count += game.random.randint(10, 20)
    player.props.update(kept=5, dropped=None, added=3)
    game.figures["a"] = 1
    game.cancel(1), game.after(1, later)
    game.emit("e"), game.dispatch("d"), player.tell("n")
    {}
"""
FAULTS = {
    "1 / 0": "ZeroDivisionError",
    "player.give_weapon('wand')": "'wand' is not defined",
    "game.spawner().spawn('grunt', (900, 0, 0)).id": "NoneType",
    "while True: pass": "endless",
    "return {1}": "a set is not JSON",
    "game.state.count = 0.5": "not as annotated",
    "game.state.log.append('x' * 70_000)": "65,536 bytes",
}
ACTS = [
    *(f"player.{call}" for call in ("damage(1)", "heal(1)", "revive()", "teleport((1, 0, 1))")),
    *(f"player.{call}" for call in ("boost(speed=2)", "add_score(1)")),
    *("player.give_weapon(player.weapon)", "player.add_ammo(player.weapon, 1)"),
    *("player.take_weapon('weapon')", "player.change_weapon('weapon', damage=1)"),
    "game.fire('weapon', player.eye, player.aim)",
    *(f"game.enemy(1).{call}" for call in ("damage(1)", "heal(1)", "despawn()")),
    *(f"game.spawner().{call}" for call in ("spawn('grunt')", "order('grunt')", "stop()")),
    *("game.spawner().begin_wave()", "game.spawner().finish()", "game.end_round('defeat')"),
]


@pytest.mark.parametrize(("body", "cause"), FAULTS.items())
def test_a_message_that_fails_is_undone_and_refused(play, body, cause):
    game, twin = (play(BUSY.format(body)) for _ in range(2))

    game.step((0, Request(1, "count", {})), (0, Request(2, "meddle", {})))
    twin.step((0, Request(1, "count", {})))

    timeline = game.match.timeline
    assert [reply.ok for _, reply in timeline.replies] == [True, False]
    assert cause in timeline.faults[0] and cause not in timeline.replies[1][1].reason
    assert game.events == twin.events and not timeline.notices and not timeline.dispatches
    assert game.match.rules.save() == twin.match.rules.save()
    assert game.match.rules.game.state.count == 1


@pytest.mark.parametrize("act", ACTS)
def test_half_of_a_message_that_changed_the_world_is_never_kept(play, act):
    game = play(BUSY.format(f"{act}; 1 / 0"), rounds={"countdown": 0}).run(0.2)
    game.do("spawn")
    with pytest.raises(RulesError, match="ZeroDivisionError"):
        game.ask("meddle", seat=0)


def test_a_failure_that_another_host_might_not_have_is_not_taken_for_a_refusal(play):
    game = play(BUSY.format("__meter__.stop('they held up the host')"))
    with pytest.raises(RulesError, match="held up"):
        game.ask("meddle", seat=0)


@pytest.mark.parametrize(
    ("body", "served"),
    [
        ("pass", 100),
        ("for _ in range(150_000): pass", 2),
        ("return [0] * 16_000", 36),
        ("1 / 0", 5),
    ],
)
def test_a_burst_of_messages_is_cut_short_by_the_work_that_they_make(play, body, served):
    game = play(f"@rules.on_message\ndef work(game, player):\n  {body}")

    game.step(*((0, Request(seq, "work", {})) for seq in range(1, 101)))

    reasons = [reply.reason or "" for _, reply in game.match.timeline.replies]
    assert sum("too many" not in reason for reason in reasons) == served


def test_a_room_plays_on_after_a_failed_message_and_after_a_crash_that_replays_it(rules_file):
    scenarios = [compile_scenario(rules=rules_file(BUSY.format("1 / 0")))]

    async def story(world):
        a, _ = await world.host("a", scenarios), await world.host("b", scenarios)
        client = (await world.player("r", a)).client
        for _ in range(3):
            with pytest.raises(RequestError, match="nothing was changed"):
                await client.request("meddle")
        assert client.epoch == 1
        a.kill()
        assert await client.request("count") == 1

    simulate(story)


def test_a_leader_controls_no_game_with_rules_or_rounds_unless_it_says_so(play):
    for game in play(""), Game({}, rounds={}):
        assert "only admins" in game.ask("despawn_all", seat=0).reason
    assert play("", control="leader").ask("despawn_all", seat=0).ok
