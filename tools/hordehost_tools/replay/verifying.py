"""Plays a recording's commands again, and checks that each tick turns out as it did."""

import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from hordehost_director.compiled.rules import LoadedRules
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.stored import compiled_from_bundle, compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.state.party import PARTY_COMMANDS
from hordehost_director.state.seats import PartyState
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import COMMANDS, Command, MapBuilt, Request, Resume
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Named, Row, describe
from hordehost_protocol.stored import reading, restored
from hordehost_server.config.build import build_fingerprint
from hordehost_server.recording.reading import Recording, Tick
from hordehost_server.room.state import RoomState
from hordehost_tools.sim import named
from hordehost_world.nav import NavMesh

_OF_ANY_SEAT = (Request, MapBuilt, Resume, *PARTY_COMMANDS)
"""An admin's and a spectator's commands have seats that the world does not."""


class Unverified(UserError):
    """A tick that is missing, or that turns out differently."""

    def __init__(self, tick: int, reason: str) -> None:
        super().__init__(f"tick {tick} {reason}")
        self.tick = tick


def _level(root: CompiledScenario, bundle: bytes) -> CompiledScenario:
    with reading("recording's level"):
        return compiled_from_bundle(bundle, [root.rules] if root.rules else [])


class Verification:
    def __init__(self, recording: Recording, loaded_rules: Iterable[LoadedRules] = ()) -> None:
        """If its scenario has rules, they must be among `loaded_rules`. It loads none itself."""
        self.recording, stored = recording, recording.scenario
        with reading("recording's scenario"):
            mesh = NavMesh.from_bytes(stored.mesh)
            compiled = compiled_from_bytes(stored.scenario, mesh, loaded_rules)
            if start := recording.segments[0].start:
                levels = [_level(compiled, bundle) for bundle in start[1]]
                self.match = Match.restore(compiled, start[0], {each.hash: each for each in levels})
            else:
                self.match = Match(compiled, recording.room.seed)
            if opening := recording.segments[0].opening:
                self.match.party.state = restored(PartyState, opening)
        self._state = RoomState(self.match)

    def ticks(self) -> Iterator[int]:
        """Yield after each tick that is as recorded. Raises `Unverified` at the first other."""
        gaps, end = self.recording.gaps, self.recording.end
        for segment in self.recording.segments:
            if segment.after_tick != self.match.tick:
                break
            if segment.level:
                self._load_level(segment.level)
            for tick in segment.unpack()[1]:
                self._play(tick)
                yield tick.tick
        if gaps:
            raise Unverified(gaps[0][0], f"is missing; the recording lacks all up to {gaps[0][1]}")
        # The hash is of a checkpoint, which another build may lay out in another way.
        if end and end.build == build_fingerprint() and end.state_hash != self.match.state_hash():
            raise Unverified(end.tick, "differs: the final state has another hash")

    def events(self) -> Iterator[Named]:
        """As `ticks`, but it yields their events."""
        for _ in self.ticks():
            yield from named(self.match, self.match.timeline.events)

    def _load_level(self, bundle: bytes) -> None:
        """A generated map is played as it was stored."""
        level = _level(self.match.root, bundle)
        self.match.maps = {level.hash: level}

    def _play(self, tick: Tick) -> None:
        try:
            commands = [self._command(*row) for row in unpack(tick.commands)]
            checksum = self._state.play(commands)
        except UserError as error:
            raise Unverified(tick.tick, f"cannot be played: {error}") from None
        except Exception as error:  # Another build's commands may fail in any way.
            raise Unverified(tick.tick, f"cannot be played: {error!r:.200}") from None
        self._state.resend.history.trim(self.match.tick + 1)
        if checksum != tick.checksum:
            with reading("recording"):
                raise Unverified(tick.tick, f"differs: {self._difference(tick)}")

    def _command(self, seat: int, code: int, fields: list[Any]) -> Command:
        """Kernels trust their inputs, so a file's are checked as a client's would be."""
        row_type, seats = COMMANDS.by_code[code], range(self.match.world.seats)
        if type(seat) is not int or not (seat in seats or row_type.cls in _OF_ANY_SEAT):
            raise ValueError(f"there is no seat {seat!r}")
        # The match judges a request, and an admin's may be larger than a client's.
        return seat, row_type.cls(*fields) if row_type.cls is Request else row_type.validate(fields)

    def _difference(self, tick: Tick) -> str:
        played = unpack(pack(self.match.timeline.events))
        for then, now in zip_longest(decode_host(tick.frame).events, played):
            if then != now:
                return f"the recording has {self._as_json(then)}, the replay {self._as_json(now)}"
        return "its events are the same, but a position, health or state is not"

    def _as_json(self, row: Row | None) -> str:
        return json.dumps(describe(row, self.match.compiled.names) or row) if row else "no event"
