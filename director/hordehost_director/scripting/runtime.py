"""Runs one room's rules within its ticks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from hordehost_director.core.errors import Refusal, RulesError
from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.scripted import ScriptedDirector
from hordehost_director.requests import control
from hordehost_director.scripting import travel
from hordehost_director.scripting.actors import Hit
from hordehost_director.scripting.arguments import between
from hordehost_director.scripting.context import EVENT_STEPS, RulesContext
from hordehost_director.scripting.enemies import Alert, Enemy, Release, find_enemy
from hordehost_director.scripting.game import Game
from hordehost_director.scripting.importing import RulesModule
from hordehost_director.scripting.interface import remove_placed
from hordehost_director.scripting.messages import Message
from hordehost_director.scripting.objects import find_object
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.props import BYTES_PER_STEP
from hordehost_director.scripting.registry import Hook
from hordehost_director.scripting.spawners import Spawner, Wave
from hordehost_director.scripting.tracebacks import report
from hordehost_director.scripting.values import SavedState, plain
from hordehost_director.state.match import MatchState
from hordehost_protocol.commands import Command, Request
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import EVENTS, Row, describe
from hordehost_protocol.messages import Reply
from hordehost_protocol.stored import Saved
from hordehost_world.sim import ENEMY_DAMAGE_DUE

STEPS = 200_000
"""For a tick. A message has as many of its own, so that no player can use up the room's."""
CASCADE_MAX = 32
"""How many times in a row hooks may answer events that hooks caused."""
STEPS_PER_LOT, EFFORT_PER_LOT = 5000, 100
"""Whole lots are charged to a message's sender, so that ordinary messages cost nothing extra."""
STATE_BYTES_PER_STEP = 8
FAULT_STEPS = 50_000
"""The least that a failed message counts as, which holds a player to one traceback a second."""
UNDONE = "the game's rules failed at that, so nothing was changed"

_T = TypeVar("_T")
_WAIT_S = between(0, 86_400)
_AMOUNT = between(0, 10_000_000)
_FRIENDLY_FIRE = EVENTS.by_name["friendly_fire"].code
_WEAK_POINT_HIT = EVENTS.by_name["weak_point_hit"].code
_JOINED, _LEFT, _DESPAWNED, _ROUND, _RESUMED = (
    EVENTS.by_name[name].code
    for name in ("player_joined", "player_left", "despawned", "round_changed", "resumed")
)
_HOOK_OF_EVENT = {
    EVENTS.by_name["spawned"].code: "spawn",
    EVENTS.by_name["alerted"].code: "alert",
    EVENTS.by_name["enemy_damaged"].code: "damage",
    EVENTS.by_name["enemy_died"].code: "kill",
    EVENTS.by_name["enemy_attacked"].code: "enemy_attack",
    EVENTS.by_name["grabbed"].code: "grab",
    EVENTS.by_name["released"].code: "release",
    EVENTS.by_name["player_damaged"].code: "player_damage",
    EVENTS.by_name["player_died"].code: "player_death",
    EVENTS.by_name["object_touched"].code: "touch",
    EVENTS.by_name["object_removed"].code: "destroyed",
    EVENTS.by_name["wave_started"].code: "wave_start",
    EVENTS.by_name["wave_cleared"].code: "wave_clear",
}
"""Joins, leaves and rounds also change the runtime's own state, so `_handle` calls their hooks."""


class Runtime(RulesContext):
    """Any method that calls the rules may raise `RulesError`. The match is void after that."""

    _phase: Saved[str]

    def __init__(self, module: RulesModule, match: MatchState) -> None:
        super().__init__(match, module.meter, module.rules.damage_types)
        self.rules = module.rules
        self.players: dict[int, Player] = {}
        self.game: Game[Any] = Game(self, self.players, self.rules.timer_functions)
        self._phase = ""
        self._is_travelling = False
        self._handled = 0
        """How many of this tick's events the hooks have had."""
        hooks = self.rules.hooks
        self._plain = {code: hooks[when] for code, when in _HOOK_OF_EVENT.items() if when in hooks}
        listened = (code for code in hooks if isinstance(code, int))
        self._wanted = {_JOINED, _LEFT, _DESPAWNED, _ROUND, _RESUMED, *self._plain, *listened}
        self._periodic = [(match.timeline.period_ticks(s), hook) for s, hook in self.rules.periodic]
        self._load_state(self.rules.first_state)
        self.bind_level()

    def bind_level(self) -> None:
        """Connect the rules to the parts of the match that each level has anew."""
        match = self.match
        self._damage_due = match.pipeline.damage_due
        for name, own in self.rules.directors.items():
            if isinstance(director := match.directors.get(name), ScriptedDirector):
                director.script = partial(self._decide, own.decide, Spawner(self, director))
                director.catch_up, director.finishes = self.react, own.finishes
        if match.round_manager:
            match.round_manager.figures = self.properties.figures
            match.round_manager.on_next_round = partial(travel.go_to_first_level, match)

    def _load_state(self, saved: bytes) -> None:
        self.meter.grant(STEPS)
        self.state = self._guarded("their state", SavedState, self.rules.codec, saved)

    # A tick, in order.

    def begin(self, commands: Iterable[Command]) -> Iterable[Command]:
        """Returns the commands that travel has left."""
        match = self.match
        self._handled = self.dispatched = 0
        self.meter.room = self
        self.meter.grant(STEPS)
        if match.timeline.tick == 1:
            self._call_all("start")
            travel.go_to_first_level(match)
            self.start_level()
        party = match.party.state
        self._is_travelling = party.paused or bool(party.loading)
        return travel.step(match, self, commands) if self._is_travelling else commands

    def start_level(self) -> None:
        if self.game.phase == "playing":
            self._call_all("level_start")

    def end_level(self) -> None:
        remove_placed(self.properties)

    def answer(self, seat: int, request: Request) -> Reply:
        """Any request. A player pays for a message by the work that it makes."""
        if request.action not in self.rules.messages:
            return control.answer(self.match, seat, request, self.rules.actions)
        self.react()
        self._save_state()
        left, dispatched, self.dispatched = self.meter.left, self.dispatched, 0
        reply, steps = self._attempt(seat, request)
        self.meter.grant(STEPS)
        self.react()
        lots = (steps + self.meter.spent) // STEPS_PER_LOT
        control.surcharge(self.match, seat, lots * EFFORT_PER_LOT)
        self.meter.left, self.dispatched = left, dispatched
        return reply

    def _attempt(self, seat: int, request: Request) -> tuple[Reply, int]:
        """The reply, and the steps that it took. Annotations may run the rules' code too.

        A failed handler is undone, so that one player's request cannot stop a room. The rules' own
        data is cheap to put back. The world is not, so a handler that changed it fails the room.
        """
        self.meter.grant(STEPS)
        timeline, world_changes = self.match.timeline, self.world_changes
        outboxes: list[list[Any]] = [timeline.events, timeline.notices, timeline.dispatches]
        lengths, drawn, timers = [*map(len, outboxes)], self.stream.drawn, self.timers.save()
        self.properties.overwritten = []
        args = self.match, seat, request, self.rules.actions, self._serve
        try:
            reply = self._guarded(request.action, control.answer, *args)
            copied_bytes = len(self.state.saved) if self.state.touched else 0
            self._save_state()
            return reply, self.meter.spent + copied_bytes // STATE_BYTES_PER_STEP
        except RulesError as error:
            if not (error.repeats and self.world_changes == world_changes):
                raise
            steps = min(max(self.meter.spent, FAULT_STEPS), STEPS)
            self.meter.grant(STEPS)
            for outbox, length in zip(outboxes, lengths, strict=True):
                del outbox[length:]
            self.stream.drawn = drawn
            self.timers.load(timers)
            self.properties.roll_back()
            self._guarded("their state", self.state.roll_back)
            timeline.faults.append(str(error))
            return Reply(request.seq, False, UNDONE), steps
        finally:
            self.properties.overwritten = None

    def _serve(self, message: Message, match: MatchState, seat: int) -> Any:
        """Call a message's handler. Only a `Refusal` of its own becomes the reply."""
        handler = type(message).handler
        sender = () if message.from_admins else (self.players.get(seat),)
        if None in sender:
            raise Refusal("only a player may send this")
        try:
            result, packed = plain(handler(self.game, *sender, **dict(message)))
            self.meter.spend(len(packed) // BYTES_PER_STEP)
            return result
        except Refusal:
            raise
        except UserError as error:
            raise report(self._failed(handler.__name__), error) from None

    def play(self) -> None:
        """Once the world has moved: its events, then the timers, then the regular hooks."""
        # One blast may kill thousands, and hooks that are cheap for each must not fail for that.
        self.meter.left += EVENT_STEPS * (len(self.match.timeline.events) - self._handled)
        self.meter.left += 2 * EVENT_STEPS * len(self._damage_due)  # Before it lands, and after.
        self.react()
        if (objects := self.match.objects) and objects.walks.arrived:
            self._announce_arrivals(objects.walks.arrived)
        tick = self.match.timeline.tick
        for timer in self.timers.due(tick):
            function = self.rules.timer_functions[timer.function]
            args = self._guarded(timer.function, function.codec.restore, timer.arguments)
            self._call(function.call, *args)
        for period_ticks, hook in self._periodic:
            if tick % period_ticks == 0:
                self._call(hook)
        self.react()

    def _announce_arrivals(self, ids: list[int]) -> None:
        while ids:
            if arrived := self.game.object(ids.pop(0)):
                self._call_all("arrive", arrived)

    def react(self) -> None:
        """Call the hooks for each event that they have not had, and then for those they cause."""
        rows = self.match.timeline.events
        for _ in range(CASCADE_MAX):
            if self._damage_due:
                self._land_damage()
            if self._handled == len(rows) and not self._damage_due:
                return
            batch, self._handled = rows[self._handled :], len(rows)
            self.gone |= {row[1]: row for row in batch if row[0] == _DESPAWNED}
            # Handles are made first, since one hook may despawn the subject of the next.
            calls = [
                (row, self._arguments(row, batch[at - 1] if at else None))
                for at, row in enumerate(batch)
                if row[0] in self._wanted
            ]
            for row, arguments in calls:
                self._handle(row, arguments)
        causes = [EVENTS.by_code[r[0]].name for r in rows[self._handled :] if r[0] in self._wanted]
        if causes or self._damage_due:
            raise RulesError(
                f"{self._failed('a chain of hooks')}: {CASCADE_MAX} in a row each caused an event "
                f"for the next, and the last was `{causes[0] if causes else 'damage'}`; "
                "does a hook cause its own event?"
            )

    def find_enemy(self, enemy_id: int | None) -> Enemy | None:
        return find_enemy(self, enemy_id)

    def _land_damage(self) -> None:
        """Show the hooks each hit that waits, and let it land before they see the next."""
        world, batch = self.match.world, self._damage_due.copy()
        self._damage_due.clear()
        for due in batch:
            is_enemy = due[0] == ENEMY_DAMAGE_DUE
            if not (world.enemies.is_living if is_enemy else world.players.is_in_play)(due[1]):
                continue
            target, hit = self._coming_hit(due)
            for hook in self.rules.hooks["before_damage" if is_enemy else "before_player_damage"]:
                hit = self._guarded(hook.__name__, self._changed_hit, hook, target, hit)
            if hit.amount or not due[2]:  # A weapon that does no damage still reports its hits.
                bodies = world.enemies if is_enemy else world.players
                self.match.pipeline.apply_events(bodies.land(due, hit.amount))

    def _coming_hit(self, due: Row) -> tuple[Player | Enemy | None, Hit[Any]]:
        code, target, hundredths, damage_type, by, last = due
        words, player = self.match.compiled.names.words, self.players.get
        dealt = hundredths / 100, words[damage_type]
        if code == ENEMY_DAMAGE_DUE:
            weak_point = words[last] if last >= 0 else None
            return find_enemy(self, target), Hit(*dealt, player(by), weak_point)
        return player(target), Hit(*dealt, player(last) or find_enemy(self, by))

    def _changed_hit(self, hook: Hook, target: Player | Enemy, hit: Hit[Any]) -> Hit[Any]:
        amount = hook(self.game, target, hit)
        return hit if amount is None else replace(hit, amount=_AMOUNT("what it returns", amount))

    def end(self) -> None:
        if self._is_travelling:
            travel.publish(self.match)
        self.react()
        self._save_state()
        if self.properties.stale or self.gone:
            self._publish()

    def _save_state(self) -> None:
        if self.state.touched:
            self._guarded("their state", self.state.commit)

    def _publish(self) -> None:
        """Hooks may hear of a death after its despawn, so properties are kept until now."""
        present = self.match.world.enemies.ids
        for owner in [*self.properties.stale, *(("enemy", enemy_id) for enemy_id in self.gone)]:
            if owner[0] == "enemy" and owner[1] not in present:
                self.properties.forget(owner)
        self.match.visibility.forget_enemies(self.gone)
        self.gone.clear()
        for event in self.properties.changes():
            self.match.timeline.emit(event)

    def _arguments(self, row: Row, before: Row | None) -> tuple[Any, ...]:
        """Those after `game`, for the hook of an event in `_HOOK_OF_EVENT`, if there is one."""
        words, player = self.match.compiled.names.words, self.players.get
        match row[0] in self._plain and _HOOK_OF_EVENT[row[0]]:
            case "damage":
                weak_point = words[before[2]] if before and before[0] == _WEAK_POINT_HIT else None
                hit = Hit(row[2] / 100, words[row[3]], player(row[4]), weak_point)
                return find_enemy(self, row[1]), hit
            case "enemy_attack":
                ability = None if row[3] is None else words[row[3]]
                return find_enemy(self, row[1]), player(row[2]), ability
            case "release":
                return find_enemy(self, row[1]), player(row[2]), Release(row[3], player(row[4]))
            case "spawn":
                return (find_enemy(self, row[1]),)
            case "alert":
                return find_enemy(self, row[1]), Alert(row[2], player(row[3]))
            case "kill" | "grab":
                return find_enemy(self, row[1]), player(row[2])
            case "player_damage":
                teammate = player(before[2]) if before and before[0] == _FRIENDLY_FIRE else None
                by = teammate or find_enemy(self, row[4])
                return player(row[1]), Hit(row[2] / 100, words[row[3]], by)
            case "player_death":
                return (player(row[1]),)
            case "touch" if actor := player(row[2]) or find_enemy(self, row[3]):
                return find_object(self, row[1]), actor
            case "destroyed" if words[row[2]] == "destroyed":
                return (find_object(self, row[1]),)
            case "wave_start" | "wave_clear":
                return (Wave(words[row[1]], row[2], row[4]),)
        return ()

    def _handle(self, row: Row, arguments: tuple[Any, ...]) -> None:
        if arguments and arguments[0] is not None:
            for hook in self._plain[row[0]]:
                self._call(hook, *arguments)
        elif row[0] == _JOINED:
            self._call_all("join", self._announced(row) or self._seat(row[1], row[2]))
        elif row[0] == _LEFT:
            self.leaving = self._announced(row) or self.players.pop(row[1])
            self._call_all("leave", self.leaving)
            self.leaving = None
            self.match.visibility.forget(row[1])
            self.properties.forget(("player", row[1]))
            self.properties.forget(("figures", row[1]))
        elif row[0] == _RESUMED:
            self._call_all("resume")
        elif row[0] == _ROUND and row[2] != self._phase:
            self._enter(row[2])
        for hook in self.rules.hooks.get(row[0], ()):
            self._call(hook, describe(row, self.match.compiled.names))

    def _announced(self, row: Row) -> Player | None:
        return self.announced.pop(0)[1] if self.announced and self.announced[0][0] is row else None

    def _seat(self, seat: int, name: str) -> Player:
        client = self.match.party.at(seat)
        self.players[seat] = Player(
            self, self.players, seat, name, client.player if client else None
        )
        return self.players[seat]

    def _enter(self, phase: str) -> None:
        self._phase = phase
        if phase == "playing":
            for owner in [owner for owner in self.properties.bags if owner[0] == "figures"]:
                self.properties.forget(owner)
            self._call_all("round_start")
            self.start_level()
        elif phase in ("victory", "defeat"):
            self._call_all("round_end", phase)

    def _decide(self, decide: Hook, spawner: Spawner) -> int:
        def next_tick() -> int:
            if (wait_s := decide(self.game, spawner)) is None:
                return NEVER
            wait_ticks = self.match.timeline.ticks(_WAIT_S("what it returns", wait_s))
            return self.match.tick + max(1, wait_ticks)

        return self._guarded(decide.__name__, next_tick)

    def _call_all(self, when: str, *args: Any) -> None:
        for hook in self.rules.hooks.get(when, ()):
            self._call(hook, *args)

    def _call(self, hook: Hook, *args: Any) -> None:
        self._guarded(hook.__name__, hook, self.game, *args)

    def _guarded(self, where: str, function: Callable[..., _T], *args: Any) -> _T:
        try:
            result = function(*args)
        except (KeyboardInterrupt, RulesError):
            raise
        except BaseException as error:
            raise report(self._failed(where), self.meter.overrun or error) from None
        if self.meter.overrun:  # They caught it, but were cut short all the same.
            raise report(self._failed(where), self.meter.overrun)
        return result

    def _failed(self, where: str) -> str:
        return f"the rules {self.rules.name!r} failed at tick {self.match.tick}, in {where}"

    # Checkpoints.

    def after_load(self) -> None:
        """Raises `RulesError` if it was saved by a version of the rules that these cannot read."""
        self._load_state(self.state.saved)
        for timer in self.timers.queue:
            if (function := self.rules.timer_functions.get(timer.function)) is None:
                raise RulesError(f"the room waits on the timer {timer.function}, which is gone")
            self._guarded(timer.function, function.codec.restore, timer.arguments)
        for seat, player in self.match.party.players.items():
            self._seat(seat, player.name)
