"""Whatever rules pass to the API, it is refused by name or made plain before a kernel sees it."""

import inspect
from enum import IntEnum, StrEnum
from fractions import Fraction

import numpy as np
import pytest

from hordehost_director import rules as api
from hordehost_director.core.errors import RulesError
from hordehost_director.scripting.runtime import STEPS
from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.encoding import pack
from hordehost_protocol.errors import UserError
from hordehost_server.process import warmup
from hordehost_world.jit.backend import KERNELS

CLASSES = (api.Game, api.Player, api.Enemy, api.Spawner, api.Dice, api.Vec, api.GameObject)
TIMER = "@rules.timer\ndef later(game, count: int = 0): pass"
ODD = [
    *(None, True, False, 0, 1, -1, 2.5, -0.0, 1e-320, 1e300, 2**31, 2**63, 2**64, 10**400),
    *(float("nan"), float("inf"), Fraction(1, 2), 1j, IntEnum("Count", "ONE").ONE),
    *(np.bool_(True), np.int8(1), np.uint64(1), np.float16(1), np.float32(1), np.longdouble(1)),
    *(np.array(1.0), np.float32([1, 0, 1]), np.int16([1, 0, 1]), np.zeros((3, 3))),
    *(
        "",
        "1",
        "steam:1",
        "abc",
        b"abc",
        "\ud800",
        np.str_("grunt"),
        StrEnum("Kind", "grunt").grunt,
    ),
    *([], [1, 0, 1], (True, 0, 0), ("1", 0, 1), [1e300, 0, 0], ["fast", 1], {1}, {"a": np.nan}),
    *(api.Vec(np.float32(1), np.int8(0), 1), object(), print),
]
FITTING = {
    **dict.fromkeys(("position", "near", "other", "at"), (1, 0, 1)),
    **dict.fromkeys(("start", "end", "a", "b", "origin", "direction"), (2, 1, 1)),
    "ignore": [],
    "ability": "slam",
    "target": (1, 0, 1),
    "applies": {"gun": 1},
    "velocity": (1, 0, 1),
    "goal": (1, 0, 1),
    "kinds": ["grunt"],
    "kind": "grunt",
    "weapon": "gun",
    "door": "Gate",
    "point": "P",
    "hub": "P",
    "type": "rules",
    "action": "spawn",
    "outcome": "victory",
    "reason": "why",
    "modifiers": ["fast"],
    "by": None,
    "items": [1],
    "weights": {"a": 1},
    "name": "gun",
    "Game.point": "P",
    "Game.spawner": "Own",
    "Game.telegraph.name": "shell",
}
"""By the parameter's name, the method's or both. All others take a 1."""


def public_methods(cls):
    return [name for name, _ in inspect.getmembers(cls, inspect.isfunction) if name[0] != "_"]


def signatures():
    kernels = {each for kernel in KERNELS for each in (kernel, getattr(kernel, "callee", kernel))}
    return {(str(kernel), str(types)) for kernel in kernels for types in kernel.signatures}


def calls(handle, method, odd_values, fitting):
    """Its arguments with each odd value in each place, and in whatever it takes as data."""
    parameters = inspect.signature(getattr(handle, method)).parameters.values()
    own = f"{type(handle).__name__}.{method}"
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    usual = {each.name: fitting.get(own, fitting.get(each.name, 1)) for each in named}
    usual |= {name: fitting[f"{own}.{name}"] for name in usual if f"{own}.{name}" in fitting}
    positional = [each.name for each in named if each.kind is not each.KEYWORD_ONLY]
    data = "damage" if method in ("fire", "change_weapon") else "count"
    places = [*usual, *(data for each in parameters if each not in named)]
    for change in [{}, *({place: odd} for place in places for odd in odd_values)]:
        given = usual | change
        args = [given.pop(name) for name in positional]
        if method == "after":
            args += [given.pop(name) for name in list(given)]
        yield args, given


@pytest.mark.parametrize(
    ("cls", "method"), [(cls, method) for cls in CLASSES for method in public_methods(cls)]
)
def test_no_argument_breaks_the_match_or_has_a_kernel_compiled(play, cls, method):
    warmup.warm_up()
    game = play(
        TIMER,
        seated=3,
        players={"weapons": {"gun": {"ammo": 9, "magazine": 3}}, "health": 10_000},
        spawn_points={"P": [9, 0, 9]},
        doors={"Gate": {"start": [5, 0, -5], "end": [5, 0, 5], "health": 1e6}},
        rounds={},
        objects={"rules": {"health": 1e6}, "wall": {"solid": True, "at": [-9, 0, 9]}},
        statuses={"gun": {"speed": 2}},
        kinds={"grunt": {"slam": {"automatic": False}}},
    )
    run = game.match.rules
    left, gone = run.game.player(2), run.game.spawner().spawn("grunt", (3, 0, 3))
    gone.despawn()
    game.step((2, Leave()), (2, Join("Next", "key", "steam:76561197960265729")))
    enemy = run.game.spawner().spawn("grunt", (30, 0, 30), health=1000)
    handles = [run.game, *run.game.players[1:], left, enemy, gone, run.game.spawner()]
    handles += [run.game.random, api.Vec(1.0, 2.0, 3.0)]
    handles += [run.game.place("rules", (20, 0, 20))]
    fitting, before = FITTING | {"timer": run.rules.timers["later"]}, signatures()

    for handle in (each for each in handles if type(each) is cls):
        for args, named in calls(handle, method, [*ODD, *handles], fitting):
            run.meter.grant(STEPS)
            run.dispatched = 0
            try:
                getattr(handle, method)(*args, **named)
            except (ValueError, TypeError, UserError) as refusal:
                assert "numba" not in type(refusal).__module__
            else:
                pack(game.match.timeline.events)
                game.step()

    game.restore()
    assert signatures() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("me.damage(5, by='steam:1')", "by should be a Player or an Enemy or None, not 'steam:1'"),
        ("enemy.damage(5, by=enemy)", "by should be a Player or None, not Enemy"),
        ("me.heal(True)", "amount should be a number from 0 to 1e.07, not True"),
        ("me.boost(speed=float('nan'))", "speed should be a number from 0 to 100 or None, not nan"),
        ("me.add_score(10**400)", "points should be a finite number"),
        ("me.give_weapon('gnu')", "ValueError: the weapon 'gnu' is not defined"),
        ("game.player('steam:1')", "seat should be a whole number or None"),
        ("game.spawner().spawn('grunt', modifiers='fast')", "modifiers should be a list of names"),
        ("game.random.weighted({'a': -1})", "weights should be a dict of numbers from 0 up"),
    ],
)
def test_a_wrong_argument_is_named(play, call, message):
    source = f"""
        @rules.on_join
        def join(game, me):
            enemy = game.spawner().spawn("grunt", (3, 0, 3))
            {call}
    """
    with pytest.raises(RulesError, match=message):
        play(source)


def test_the_numbers_of_numpy_count_as_plain_ones(play):
    game = play("""
        import numpy as np

        @rules.on_join
        def join(game, me):
            me.teleport(np.float32([3, 0, 4]))
            me.damage(np.int8(30))
            game.emit("e", seat=game.player(np.int64(0)).seat, at=np.arange(2), on=np.True_)
    """)

    assert (game.player()["position"], game.player()["health"]) == ([3, 0, 4], 70)
    assert game.last("custom")["data"] == {"seat": 0, "at": [0, 1], "on": True}


def test_a_player_who_hurts_another_is_named_to_hooks_and_clients(play):
    game = play(
        """
        @rules.on_message
        def shoot(game, player, amount: int):
            game.players[0].damage(amount, by=player)
            game.players[0].damage(1)

        @rules.on_player_damage
        def hurt(game, player, hit):
            game.emit("hit", amount=hit.amount, by=hit.by and hit.by.id)
        """
    )
    game.step((1, Join("Bo", "key", "steam:1")))

    for amount in (5, 500, 5):
        game.ask("shoot", seat=1, amount=amount)

    hits = [(each["amount"], each["by"]) for each in game.column("custom", "data")]
    assert hits == [(5, "steam:1"), (1, None), (94, "steam:1")]
    _, fatal = game.all("friendly_fire", seat=0, by=1)
    following = [each["event"] for each in game.events if each["seq"] > fatal["seq"]]
    assert following[:2] == ["player_damaged", "player_died"]


def test_the_handle_of_a_player_who_left_does_not_reach_the_next_in_that_seat(play):
    game = play("""
        kept = []
        rules.on_leave(lambda game, player: kept.append(player))

        @rules.on_join
        def join(game, player):
            for old in kept:
                old.damage(30)
                old.teleport((5, 0, 5))
                old.props["gold"] = 1
                game.spawner().spawn("grunt", (9, 0, 9)).damage(999, by=old)
    """)

    game.step((0, Leave()), (0, Join("Next", "key")))

    assert (game.player()["position"], game.player()["health"]) == ([0, 0, 0], 100)
    assert (game.all("player_property"), game.column("enemy_died", "by")) == ([], [None])


def test_a_handle_cannot_change_another_room(play):
    first = play("""
        everyone = []

        @rules.on_join
        def join(game, player):
            everyone.append(player)
            everyone[0].damage(1)
    """)

    with pytest.raises(RulesError, match="another room's"):
        type(first)(compiled=first.match.compiled)
