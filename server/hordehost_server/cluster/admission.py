"""From a client's hello to a seat: find the room, or open it, or send the client to its host."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

import structlog

from hordehost_director.match import Match
from hordehost_protocol.errors import choices
from hordehost_protocol.messages import Hello, Redirect, Refused
from hordehost_server.cluster.custody import Custody, Held
from hordehost_server.cluster.records import ROOMS, Deed, Profile
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.survey import Survey
from hordehost_server.room import codes
from hordehost_server.room.peer import Message, Peer, Refusal
from hordehost_server.room.seating import watches
from hordehost_server.store import Stored, StoreError

LOAD_MARGIN = 0.25
"""A host passes a new room on only if another is this much of a core less busy."""
SEARCH_S = 5.0

log = structlog.get_logger()


def able_hosts(hosts: Iterable[Profile], scenario: str | None) -> list[Profile]:
    """Those that have the scenario."""
    hosts = list(hosts)
    able = [host for host in hosts if scenario is None or scenario in host.scenarios]
    if hosts and not able:
        known = {name for host in hosts for name in host.scenarios}
        raise Refusal(
            "unknown_scenario", f"no scenario is {scenario!r}; {choices(scenario, known)}"
        )
    return able


def least_loaded(
    hosts: Iterable[Profile], scenario: str | None, sent: Counter[str] | None = None
) -> Profile:
    """The host for a new room. `sent` counts the rooms that its profile does not show yet."""
    if not (willing := [host for host in able_hosts(hosts, scenario) if host.accepting]):
        raise Refusal("at_capacity", "no host can open another room now", retry=True)
    extra = sent or Counter()
    return min(willing, key=lambda h: (h.load // LOAD_MARGIN, h.rooms + extra[h.id], h.id))


class Admission:
    """Clients that wait for the same room share one search for it."""

    def __init__(
        self,
        custody: Custody,
        survey: Survey,
        recovery: Recovery,
        max_rooms: int,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
        hurry: Callable[[Held], None],
    ) -> None:
        self._custody, self._survey, self._recovery = custody, survey, recovery
        self._me, self._max_rooms = custody.profile, max_rooms
        self._spawn, self._hurry = spawn, hurry
        self._waiting: dict[str, list[tuple[Peer, Hello]]] = {}
        self._opening = 0

    def admit(self, peer: Peer, name: str, hello: Hello) -> None:
        if held := self._custody.rooms.get(name):
            try:
                if held.room.admit(peer, hello):
                    self._hurry(held)
            except Refusal as refusal:
                peer.close(refusal.message)
        elif name in self._waiting:
            self._waiting[name].append((peer, hello))
        else:
            self._waiting[name] = [(peer, hello)]
            self._spawn(self._serve(name))

    def on_gained(self, name: str) -> None:
        """Seat those who wait for a room now, and not at their search's next look."""
        if waiting := self._waiting.get(name):
            self._waiting[name] = []
            self._seat(name, waiting)

    def _seat(self, name: str, waiting: list[tuple[Peer, Hello]]) -> None:
        for peer, hello in waiting:
            if not peer.closed:
                self.admit(peer, name, hello)

    async def _serve(self, name: str) -> None:
        farewell: Message | None = Redirect(None)
        try:
            farewell = await self._find(name)
        except Refusal as refusal:
            farewell = refusal.message
        except StoreError:
            farewell = Refusal("store_down", "the host cannot reach its store", retry=True).message
        finally:
            waiting = self._waiting.pop(name)
            for peer, _ in waiting if farewell else ():
                peer.close(farewell)
            self._seat(name, waiting)

    async def _find(self, name: str) -> Redirect | None:
        """Returns None once the room is here, or nobody waits for it any more."""
        owners_seen: dict[str, set[bytes | None]] = {}
        time = asyncio.get_running_loop().time
        deadline = time() + SEARCH_S
        while name not in self._custody.rooms:
            if time() > deadline:
                raise Refusal("no_host", "no host can take the room over now", retry=True)
            waiting = self._waiting[name] = [w for w in self._waiting[name] if not w[0].closed]
            if not waiting:
                break
            stored = await self._custody.store.read((ROOMS, name))
            if stored is None:
                if redirect := await self._open_for(name, waiting):
                    return redirect
                continue
            deed = self.playable(name, stored)
            if self._recovery.is_orphan(deed):
                await self._recovery.adopt_if_due(name, stored, deed)
                if self._me.draining and name not in self._custody.rooms:
                    return Redirect(None)
            elif redirect := self._to_owner(deed, waiting, owners_seen):
                return redirect
            if name not in self._custody.rooms:
                await self._survey.next()
        return None

    def playable(self, name: str, stored: Stored) -> Deed:
        if (deed := self._recovery.read(name, stored)) is None:
            why = self._recovery.unreadable[stored.value]
            raise Refusal("incompatible", f"this host cannot run the room: {why}", retry=True)
        if deed.quarantined:
            raise Refusal("quarantined", "the room was stopped, because it harmed two hosts")
        return deed

    def _to_owner(
        self, deed: Deed, waiting: list[tuple[Peer, Hello]], seen: dict[str, set[bytes | None]]
    ) -> Redirect | None:
        """A returning player may have just seen the owner die, so it must first show life."""
        owner = self._survey.alive.get(str(deed.owner))
        if owner is None:
            return None
        records = seen.setdefault(owner.id, set())
        records.add(self._survey.record_of(owner.id))
        in_doubt = owner.url == self._me.url or any(hello.token for _, hello in waiting)
        # The first record is from before the hello, so the second may be a dead host's last.
        return None if in_doubt and len(records) < 3 else Redirect(owner.url)

    async def _open_for(self, name: str, waiting: list[tuple[Peer, Hello]]) -> Redirect | None:
        self.require_settled()
        openers = [hello for peer, hello in waiting if not (hello.token or watches(peer, hello))]
        if name.startswith(codes.PREFIX):
            openers = []
        for peer, hello in waiting:
            if hello.token:
                peer.close(Refused("room_closed", "the room no longer exists"))
            elif not openers:
                peer.close(Refused("no_such_room", f"no room is called {name!r}"))
        if not openers:
            return None
        scenario = openers[0].scenario or next(iter(self._custody.library.own))
        host = self.host_for_new_room(scenario, insist=openers[0].redirected)
        if host is not self._me:
            return Redirect(host.url)
        await self.open(name, scenario)
        return None

    # Opening a room.

    def require_settled(self) -> None:
        """A room that the store lacks may be one that its host is about to write again."""
        if not self._recovery.is_settled:
            raise Refusal("store_down", "the store has only just come back", retry=True)

    def hosts(self) -> Iterable[Profile]:
        """Those that are alive, with this one as it is now."""
        self._me.full |= len(self._custody.rooms) + self._opening >= self._max_rooms
        return {**self._survey.alive, self._me.id: self._me}.values()

    def least_loaded(self, scenario: str) -> Profile:
        return least_loaded(self.hosts(), scenario)

    def host_for_new_room(self, scenario: str, insist: bool) -> Profile:
        """This one if it can and, unless the client was sent here, is not much the busier."""
        me, best = self._me, self.least_loaded(scenario)
        stays = insist or me.load - best.load < LOAD_MARGIN
        return me if scenario in self._custody.library.own and me.accepting and stays else best

    async def open(
        self, name: str, scenario: str, arrange: Callable[[Match], None] = lambda match: None
    ) -> bool:
        """Returns False if the name is taken."""
        self._opening += 1
        try:
            opened = await self._custody.open(name, self._custody.library.own[scenario], arrange)
        finally:
            self._opening -= 1
        if opened:
            log.info("room opened", room=name, scenario=scenario)
        return opened
