"""`Rules`: which of a game's functions are called when."""

import dataclasses
import inspect
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from hordehost_director.requests.control import ACTIONS
from hordehost_director.scripting.actors import Hit
from hordehost_director.scripting.enemies import Alert, Enemy, Release
from hordehost_director.scripting.game import Game
from hordehost_director.scripting.messages import message_action
from hordehost_director.scripting.objects import GameObject
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.spawners import Spawner, Wave
from hordehost_director.scripting.timers import TimerFunction
from hordehost_director.scripting.values import TypedCodec, checked_name
from hordehost_protocol.errors import choices
from hordehost_protocol.events import EVENTS

S = TypeVar("S")
_F = TypeVar("_F", bound=Callable[..., Any])
Hook = Callable[..., Any]
_OnGame = Callable[[Game[S]], object]
_OnPlayer = Callable[[Game[S], Player], object]
_OnEnemy = Callable[[Game[S], Enemy], object]
_OnAlert = Callable[[Game[S], Enemy, Alert], object]
_OnKill = Callable[[Game[S], Enemy, Player | None], object]
_OnDamage = Callable[[Game[S], Enemy, Hit[Player]], object]
_OnPlayerDamage = Callable[[Game[S], Player, Hit[Any]], object]
_OnObject = Callable[[Game[S], GameObject], object]
_OnTouch = Callable[[Game[S], GameObject, Any], object]
_BeforeDamage = Callable[[Game[S], Enemy, Hit[Player]], float | None]
_BeforePlayerDamage = Callable[[Game[S], Player, Hit[Any]], float | None]
_OnAttack = Callable[[Game[S], Enemy, Player, str | None], object]
_OnGrab = Callable[[Game[S], Enemy, Player], object]
_OnRelease = Callable[[Game[S], Enemy, Player, Release], object]
_OnWave = Callable[[Game[S], Wave], object]
_OnOutcome = Callable[[Game[S], str], object]
_OnEvent = Callable[[Game[S], dict[str, Any]], object]
_Decide = Callable[[Game[S], Spawner], float | None]

_WITHOUT_HOOKS = ("room_property", "player_property", "enemy_property")


class OwnDirector(NamedTuple):
    decide: Hook
    finishes: bool


class Rules(Generic[S]):
    """A game's hooks, which its module registers with the decorators below.

    `state` is the dataclass that holds all that the rules remember. A room moves between hosts
    whose rules have the same `name` and `version`.
    """

    def __init__(
        self,
        name: str,
        state: type[S],
        *,
        version: int = 1,
        damage_types: Iterable[str] = (),
        telegraphs: Iterable[str] = (),
    ) -> None:
        self.name, self.version, self.new_state = checked_name(name), int(version), state
        self.damage_types = ("rules", *map(checked_name, damage_types))
        self.telegraphs = ("shell", "shot", *map(checked_name, telegraphs))
        self.hooks: dict[str | int, list[Hook]] = {}
        """By when they are called or, for `on_event`, by the event's code."""
        self.periodic: list[tuple[float, Hook]] = []
        self.timers: dict[str, Hook] = {}
        self.directors: dict[str, OwnDirector] = {}
        self.generators: dict[str, Hook] = {}
        self.messages: dict[str, tuple[Hook, bool]] = {}
        self._sealed = False

    if not TYPE_CHECKING:  # A type checker must still see a wrong name.

        def __getattr__(self, name):
            hooks = [each for each in vars(Rules) if each.startswith(("on_", "before_"))]
            known = [*hooks, "every", "timer", "director", "map_generator"]
            raise AttributeError(f"no hook is called {name!r}; {choices(name, known)}")

    def seal(self) -> None:
        """Read the annotations, once all that they may name is defined."""
        self._sealed = True
        _require_fields(self.new_state)
        self.codec: TypedCodec[S] = TypedCodec(self.new_state, self.new_state.__name__)
        self.first_state = self.codec.save(first := self.new_state())
        _require_same_kinds(first, self.codec.restore(self.first_state))
        handles = Player, Enemy, GameObject
        self.timer_functions = {name: TimerFunction(f, handles) for name, f in self.timers.items()}
        own = {name: message_action(*message) for name, message in self.messages.items()}
        self.actions = ACTIONS | own
        self.public_messages = {
            name: action.arguments() for name, action in own.items() if not action.from_admins
        }

    def on_start(self, hook: _OnGame[S]) -> _OnGame[S]:
        """The room has opened. It is called once, before anyone joins."""
        return self._add("start", hook, "game")

    def on_level_start(self, hook: _OnGame[S]) -> _OnGame[S]:
        """Play begins in a level: as the room or a round starts, and after each travel."""
        return self._add("level_start", hook, "game")

    def on_resume(self, hook: _OnGame[S]) -> _OnGame[S]:
        """The match goes on from a save."""
        return self._add("resume", hook, "game")

    def on_join(self, hook: _OnPlayer[S]) -> _OnPlayer[S]:
        """A player took a seat. One who reconnects does not join again."""
        return self._add("join", hook, "game, player")

    def on_leave(self, hook: _OnPlayer[S]) -> _OnPlayer[S]:
        """A seat was freed. The player's `name`, `id` and `props` can still be read."""
        return self._add("leave", hook, "game, player")

    def on_spawn(self, hook: _OnEnemy[S]) -> _OnEnemy[S]:
        """An enemy appeared."""
        return self._add("spawn", hook, "game, enemy")

    def on_alert(self, hook: _OnAlert[S]) -> _OnAlert[S]:
        """An enemy with senses was unaware, and has noticed something."""
        return self._add("alert", hook, "game, enemy, alert")

    def on_damage(self, hook: _OnDamage[S]) -> _OnDamage[S]:
        """An enemy lost health."""
        return self._add("damage", hook, "game, enemy, hit")

    def on_kill(self, hook: _OnKill[S]) -> _OnKill[S]:
        """An enemy died, at the hands of a player unless `by` is None."""
        return self._add("kill", hook, "game, enemy, by")

    def on_player_damage(self, hook: _OnPlayerDamage[S]) -> _OnPlayerDamage[S]:
        """A player lost health. `hit.by` is a player only if the rules themselves said so."""
        return self._add("player_damage", hook, "game, player, hit")

    def before_damage(self, hook: _BeforeDamage[S]) -> _BeforeDamage[S]:
        """An enemy is about to be hurt. Return another amount, or None to leave it as it is."""
        return self._add("before_damage", hook, "game, enemy, hit")

    def before_player_damage(self, hook: _BeforePlayerDamage[S]) -> _BeforePlayerDamage[S]:
        """The same for a player."""
        return self._add("before_player_damage", hook, "game, player, hit")

    def on_enemy_attack(self, hook: _OnAttack[S]) -> _OnAttack[S]:
        """An attack reached a player, even at 0 damage. `ability` is its `telegraph`, or None."""
        return self._add("enemy_attack", hook, "game, enemy, player, ability")

    def on_grab(self, hook: _OnGrab[S]) -> _OnGrab[S]:
        """An enemy took hold of a player."""
        return self._add("grab", hook, "game, enemy, player")

    def on_release(self, hook: _OnRelease[S]) -> _OnRelease[S]:
        """A grab is over, for whatever reason."""
        return self._add("release", hook, "game, enemy, player, release")

    def on_player_death(self, hook: _OnPlayer[S]) -> _OnPlayer[S]:
        """A player died."""
        return self._add("player_death", hook, "game, player")

    def on_touch(self, hook: _OnTouch[S]) -> _OnTouch[S]:
        """A player collected a pickup, or a player or an enemy touched a trigger."""
        return self._add("touch", hook, "game, object, actor")

    def on_destroyed(self, hook: _OnObject[S]) -> _OnObject[S]:
        """An object's health ran out."""
        return self._add("destroyed", hook, "game, object")

    def on_arrive(self, hook: _OnObject[S]) -> _OnObject[S]:
        """An object reached the position that `walk_to` gave it."""
        return self._add("arrive", hook, "game, object")

    def on_wave_start(self, hook: _OnWave[S]) -> _OnWave[S]:
        """A wave began."""
        return self._add("wave_start", hook, "game, wave")

    def on_wave_clear(self, hook: _OnWave[S]) -> _OnWave[S]:
        """All of a wave's enemies have come and gone."""
        return self._add("wave_clear", hook, "game, wave")

    def on_round_start(self, hook: _OnGame[S]) -> _OnGame[S]:
        """Play began. All `figures` have been cleared."""
        return self._add("round_start", hook, "game")

    def on_round_end(self, hook: _OnOutcome[S]) -> _OnOutcome[S]:
        """The round ended in `victory` or `defeat`. Its result has been written."""
        return self._add("round_end", hook, "game, outcome")

    def on_event(self, name: str) -> Callable[[_OnEvent[S]], _OnEvent[S]]:
        """Any other event, as the dict that clients get."""
        if callable(name):
            raise TypeError('name the event, as in @rules.on_event("door_changed")')
        if name not in (known := [each for each in EVENTS.by_name if each not in _WITHOUT_HOOKS]):
            raise ValueError(f"rules can hear no event called {name!r}; {choices(name, known)}")
        return lambda hook: self._add(EVENTS.by_name[name].code, hook, "game, event")

    def every(self, seconds: float) -> Callable[[_OnGame[S]], _OnGame[S]]:
        """Again and again, for as long as the room plays. 0 means every tick."""
        if not isinstance(seconds, int | float) or not 0 <= seconds <= 86_400:
            raise ValueError("give the seconds between calls, as in @rules.every(0.5)")

        def register(hook: _OnGame[S]) -> _OnGame[S]:
            self.periodic.append((seconds, self._checked(hook, "game")))
            return hook

        return register

    def timer(self, function: _F) -> _F:
        """Let `game.after` call it. The arguments after `game` need annotations."""
        self.timers[_new_name(function, self.timers)] = self._checked(function, "game, ...")
        return function

    def map_generator(self, function: _F) -> _F:
        """Let a map's `generator` name it. It takes a `Layout`, and any arguments of a travel."""
        name = _new_name(function, self.generators)
        self.generators[name] = self._checked(function, "layout, ...")
        return function

    def on_message(self, handler: _F) -> _F:
        """A request of the function's name, from any player: `(game, player, ...)`.

        The other arguments are checked against their annotations. What it returns is the reply's
        result, and the text of a `Refusal` that it raises is the reply's reason.
        """
        name = _new_name(handler, [*ACTIONS, *self.messages])
        self.messages[name] = self._checked(handler, "game, player, ..."), False
        return handler

    def on_admin_message(self, handler: _F) -> _F:
        """The same from the admin API alone: `(game, ...)`."""
        name = _new_name(handler, [*ACTIONS, *self.messages])
        self.messages[name] = self._checked(handler, "game, ..."), True
        return handler

    def director(self, name: str, finishes: bool = False) -> Callable[[_Decide[S]], _Decide[S]]:
        """Decide for the scenario's director of this name, whose type is `rules`.

        The function returns the seconds until it is next called, or None. It is also called when
        the population falls. If it `finishes`, a round is not won until it has called `finish`.
        """
        if not isinstance(name, str) or name in self.directors:
            raise ValueError('name each director once, as in @rules.director("Hunters")')

        def register(decide: _Decide[S]) -> _Decide[S]:
            self.directors[name] = OwnDirector(self._checked(decide, "game, spawner"), finishes)
            return decide

        return register

    def _add(self, when: str | int, hook: _F, parameters: str) -> _F:
        self.hooks.setdefault(when, []).append(self._checked(hook, parameters))
        return hook

    def _checked(self, hook: _F, parameters: str) -> _F:
        """A hook that cannot be called must not wait until wave 9 to say so."""
        if self._sealed:
            raise RuntimeError("hooks are registered when the rules are imported, not in play")
        lazy = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
        if any(is_kind(hook) for is_kind in lazy):
            raise TypeError(f"{hook.__name__} cannot be async or yield; to wait, use game.after")
        signature, given = inspect.signature(hook), parameters.removesuffix(", ...")
        bind = signature.bind if given == parameters else signature.bind_partial
        try:
            bind(*given.split(", "))
        except TypeError:
            raise TypeError(f"{hook.__name__} should take ({parameters})") from None
        return hook


def _require_fields(state: type) -> None:
    if not dataclasses.is_dataclass(state):
        raise TypeError(f"the state should be a class with @dataclass above it, not {state!r:.60}")
    for name, value in vars(state).items():
        is_data = not (name.startswith("_") or callable(value) or hasattr(value, "__get__"))
        if is_data and name not in inspect.get_annotations(state):
            raise TypeError(f"annotate {state.__name__}.{name}, or it will not be saved")


def _require_same_kinds(first: Any, restored: Any) -> None:
    """These compare equal to what they come back as, and then behave differently."""
    for field in dataclasses.fields(first):
        before, after = getattr(first, field.name), getattr(restored, field.name)
        where = f"{type(first).__name__}.{field.name}"
        if isinstance(before, dict) and type(before) is not type(after):
            kind = type(before).__name__
            raise TypeError(f"annotate {where} as a {kind}, or it will not stay one")
        if isinstance(before, deque) and before.maxlen != after.maxlen:
            raise TypeError(f"the maxlen of {where} is not saved; trim it yourself")


def _new_name(function: Hook, taken: Iterable[str]) -> str:
    if not callable(function):
        raise TypeError("this decorator takes no arguments; the function's own name is used")
    if (name := checked_name(function.__name__)) in taken:
        raise ValueError(f"the name {name!r} is taken; call the function something else")
    return name
