"""Playing in real time: prediction, interpolation, and shots that are judged as they were seen."""

import asyncio
import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from hordehost_client.client import Client, axes
from hordehost_client.errors import ClientError
from hordehost_protocol.commands import Claim, Input, Pose
from hordehost_protocol.constants import LOOK_FRESH_S, PING_S
from hordehost_protocol.errors import choices
from hordehost_protocol.events import Named
from hordehost_protocol.messages import Ping
from hordehost_protocol.movement.dragging import Drag
from hordehost_protocol.movement.easing import Easing
from hordehost_protocol.movement.floor import Floor
from hordehost_protocol.movement.prediction import Correction, InputWindow, Predictor
from hordehost_protocol.replication.interpolation import Clock, Interpolator
from hordehost_protocol.wire.units import TICK_STEPS, to_angle, to_cm

CORRECTIONS_KEPT = 256


class Pilot:
    """Make it with `await Pilot.of(client)`, and from then on send all controls through it."""

    def __init__(self, client: Client, mesh: bytes) -> None:
        if client.seat < 0:
            raise ClientError("a spectator has no player to pilot")
        replica = client.replica
        self._client, self._now = client, asyncio.get_running_loop().time
        self.clock = Clock(replica.tick_rate)
        self.corrections: deque[Correction] = deque(maxlen=CORRECTIONS_KEPT)
        """The latest times that `predicted` jumped. With poses, move the game's player there."""
        self._posing = replica.scenario["players"]["movement"] == "poses"
        self._solid = replica.scenario["players"].get("solid", False)
        self._weapons = [weapon["name"] for weapon in replica.scenario["weapons"]]
        self._last_seq, self._ping_at_s = 0, 0.0
        self._enter_level(mesh)
        client.on_level.append(self._load_level)
        client.on("frame", self._on_frame)
        client.on("snapshot", self._on_frame)
        client.on("pong", lambda pong: self.clock.on_pong(pong["sent"], self._now()))

    @classmethod
    async def of(cls, client: Client) -> Self:
        while True:
            wanted, mesh = client.replica.scenario["mesh"], await client.fetch_mesh()
            if client.replica.scenario["mesh"] == wanted:  # Or the room has travelled meanwhile.
                return cls(client, mesh)

    async def _load_level(self, scenario: Mapping[str, Any]) -> None:
        if self._client.replica.visit != self._visit:
            self._enter_level(await self._client.fetch_mesh())

    def _enter_level(self, mesh: bytes) -> None:
        replica = self._client.replica
        self._visit, self._floor = replica.visit, Floor(mesh, replica.scenario)
        self._interpolator = Interpolator(replica.seats, replica.tick_rate, replica.names)
        self._movement = movement = replica.latest["movement_changed"][self._client.seat]
        self._predictor = Predictor(self._floor, replica.scenario, movement)
        self._easing, self._pose = Easing(self._predictor.position), self._predictor.position
        self._poses = InputWindow[Pose](replica.scenario, movement)
        self._drag, self._placement = Drag(replica.tick_rate), movement["placement"]
        self._tick = replica.tick - 1
        self._on_frame({"ack": 0}, fresh=True)
        self.look()

    @property
    def position(self) -> tuple[float, float, float]:
        """Where to draw the player. A solid one glides to `predicted` after a correction."""
        return self._drag.eased(self._wanted_position(), self._now())

    @property
    def is_dragged(self) -> bool:
        """Whether an enemy's grab moves the player. With poses, keep the game's at `position`."""
        return self._drag.is_on

    def _wanted_position(self) -> Sequence[float]:
        if self._drag.is_on:
            players = self._interpolator.players(self.clock.screen_tick(self._now()))
            if me := players.get(self._client.seat):
                return tuple(me["position"])
        return self._easing.at(self._now()) if self._solid and not self._posing else self.predicted

    @property
    def predicted(self) -> tuple[float, float, float]:
        """Where the player will be once the host has played all that was sent."""
        return self._pose if self._posing else self._predictor.position

    @property
    def may_move(self) -> bool:
        """False during a travel, or while the host is too far behind. Hold the player still."""
        replica = self._client.replica
        if replica.visit != self._visit or replica.is_held(self._client.seat):
            return False
        return (self._poses if self._posing else self._predictor).may_send

    def look(self) -> dict[int, Named]:
        """The enemies to draw now. Shots are judged against the latest look."""
        self._looked_s = self._now()
        self.screen_tick = math.floor(self.clock.screen_tick(self._now()) * TICK_STEPS) / TICK_STEPS
        return self._interpolator.enemies(self.screen_tick)

    def teammates(self) -> dict[int, Named]:
        """The other players, as of the latest look."""
        players = self._interpolator.players(self.screen_tick)
        return {seat: player for seat, player in players.items() if seat != self._client.seat}

    async def steer(self, move: Sequence[float] = (0.0, 0.0), **controls: Any) -> bool:
        """Send one tick of controls. Returns False, having done nothing, if it must wait.

        `move` is (x, z), up to length 1. The controls are `yaw` and `pitch` in degrees, `fire`,
        `reload`, `revive`, and the name of a `weapon` to switch to.
        """
        if self._posing:
            raise ClientError("in this scenario the game moves its player: use `pose`")
        if not self.may_move:
            return False
        move_x, move_z = axes(move)
        command = Input(self._next_seq(), move_x=move_x, move_z=move_z)
        command = command._replace(**self._controls(**controls))
        walked = self._predictor.sent(command)
        if self._solid:
            self._easing.follow(self.predicted, self._now(), walked)
        await self._send(command)
        return True

    async def pose(self, position: Sequence[float], **controls: Any) -> bool:
        """As `steer`, with where the game's own controller has put the player's feet."""
        if not self._posing:
            raise ClientError("in this scenario the host moves players: use `steer`")
        if not self.may_move:
            return False
        x, y, z = position
        fields = self._controls(**controls)
        command = Pose(self._next_seq(), to_cm(x, y, z), self._placement, **fields)
        self._pose = x, y, z
        self._poses.pending.append(command)
        await self._send(command)
        return True

    async def claim(self, hits: Iterable[int] = ()) -> None:
        """Report a shot that the game judged itself: an enemy's id for each pellet that hit."""
        await self._send(Claim(list(hits), self._last_seq, **self._seen()))

    def _next_seq(self) -> int:
        self._last_seq = self._client.last_input + 1
        return self._last_seq

    def _seen(self) -> dict[str, Any]:
        is_unknown = self.screen_tick > self._tick  # It must meet enemies that it has had.
        if self._solid and (is_unknown or self._now() - self._looked_s > LOOK_FRESH_S):
            return {"tick": self._client.replica.tick, "fraction": 0}
        tick, fraction = divmod(round(self.screen_tick * TICK_STEPS), TICK_STEPS)
        return {"tick": tick, "fraction": fraction}

    def _controls(
        self,
        yaw: float = 0.0,
        pitch: float = 0.0,
        fire: bool = False,
        reload: bool = False,
        revive: bool = False,
        weapon: str | None = None,
    ) -> dict[str, Any]:
        if weapon is not None and weapon not in self._weapons:
            raise ClientError(f"there is no weapon {weapon!r}; {choices(weapon, self._weapons)}")
        equip = 0 if weapon is None else self._weapons.index(weapon) + 1
        buttons = {"fire": bool(fire), "reload": bool(reload), "revive": bool(revive)}
        aim = {"yaw": to_angle(yaw), "pitch": to_angle(pitch)}
        return {**self._seen(), **aim, **buttons, "equip": equip}

    async def _send(self, command: Input | Pose | Claim) -> None:
        await self._client.send(command)
        if (now_s := self._now()) >= self._ping_at_s:
            self._ping_at_s = now_s + PING_S
            await self._client.send(Ping(now_s))

    def _on_frame(self, frame: Named, fresh: bool = False) -> None:
        replica, seat = self._client.replica, self._client.seat
        self.clock.on_frame(replica.tick, self._now())
        self._interpolator.add(replica.tick, replica.table, replica.teleports)
        movement = replica.latest.get("movement_changed", {}).get(seat)
        if movement is None or replica.visit != self._visit:  # It has left, or is loading.
            return
        was_dragged, is_grabbed = self._drag.is_on, seat in replica.grabs
        shown = self.position if was_dragged or is_grabbed else None
        before, self._movement = self._movement, movement
        self._learn_surroundings(has_changed=fresh or movement is not before)
        correction = self._follow_host(movement if movement is not before else None, frame)
        if fresh or self._drag.is_on or movement["placement"] != before["placement"]:
            self._easing.snap(self.predicted)
        elif self._solid:
            self._easing.follow(self.predicted, self._now())
        if shown:
            self._drag.on_frame(replica.tick, is_grabbed, self.clock.screen_tick(self._now()))
            correction = None
        if self._posing and not self._drag.is_on:
            correction = self._take_placement(shown or self._pose)
        if shown and self._drag.is_on != was_dragged:
            self._drag.ease(shown, self._wanted_position(), self._now())
        if correction and not fresh:
            self.corrections.append(correction)

    def _learn_surroundings(self, has_changed: bool) -> None:
        replica, seat = self._client.replica, self._client.seat
        if has_changed:
            for door in replica.doors.items():
                self._floor.set_door(*door)
            self._floor.set_objects(replica.objects)
        self._predictor.expect(replica.tick, replica.latest.get("next_speed_changed", {}).get(seat))
        if self._solid and not self._posing:
            on_links = replica.latest.get("on_links_changed", {}).get(None, {"ids": ()})
            self._predictor.blockers.add(replica.tick, replica.table, on_links["ids"])

    def _follow_host(self, movement: Named | None, frame: Named) -> Correction | None:
        """Take any new `movement_changed`, and then the ticks since, of which some may be lost."""
        replica, correction = self._client.replica, None
        if movement:
            self._tick = movement.get("tick", replica.tick)  # A snapshot's has none.
            if self._posing:
                self._poses.overrule(movement)
            else:
                correction = self._predictor.overrule(movement)
        ticks, self._tick = replica.tick - self._tick, replica.tick
        if ticks > 0 and self._posing:
            self._poses.advance(frame["ack"], ticks)
        elif ticks > 0:
            shown = replica.players[self._client.seat]["position"]
            correction = self._predictor.advance(frame["ack"], shown, ticks) or correction
        return correction

    def _take_placement(self, shown: Sequence[float]) -> Correction | None:
        if (movement := self._movement)["placement"] == self._placement:
            return None
        self._placement = movement["placement"]
        self._pose = movement["x"], movement["y"], movement["z"]
        return Correction(movement["reason"], math.dist(shown, self._pose))
