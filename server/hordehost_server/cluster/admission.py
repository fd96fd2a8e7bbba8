"""From a client's hello to a seat: find the room, or open it, or send the client to its host."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_protocol.errors import choices
from hordehost_protocol.messages import Hello, Message, Redirect, Refused, RoomFound
from hordehost_server.cluster.node import STORE_DOWN, ClusterNode
from hordehost_server.cluster.outdated import OutdatedRooms
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.records import ROOMS, HostRecord, Ownership
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.room_limits import RoomLimits
from hordehost_server.cluster.saves.storage import Saves
from hordehost_server.room import codes, options
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.seating import watches
from hordehost_server.store import Stored, StoreError
from hordehost_server.telemetry.logs import log

LOAD_MARGIN = 0.25
"""A host passes a new room on only if another is this much of a core less busy."""
SEARCH_S = 5.0

_Waiting = list[tuple[Peer, Hello]]


def hosts_with(hosts: Iterable[HostRecord], scenario: str | None) -> list[HostRecord]:
    """Those that have the scenario."""
    hosts = list(hosts)
    able = [host for host in hosts if scenario is None or scenario in host.scenarios]
    if hosts and not able:
        known = {name for host in hosts for name in host.scenarios}
        hint = choices(scenario, known)
        raise Rejection("unknown_scenario", f"no scenario is {scenario!r}; {hint}")
    return able


def least_loaded(
    hosts: Iterable[HostRecord], scenario: str | None, sent: Counter[str] | None = None
) -> HostRecord:
    """The host for a new room. `sent` counts the rooms that its record does not show yet."""
    able = hosts_with(hosts, scenario)
    if not (willing := [host for host in able if host.accepting]):
        states = {"draining" if h.draining else "full" if h.full else "running late" for h in able}
        reason = f"no host can open another room now: each is {' or '.join(sorted(states))}"
        raise Rejection("at_capacity", reason if able else "no host is running", retry=True)
    extra = sent or Counter()
    return min(willing, key=lambda h: (h.load // LOAD_MARGIN, h.rooms + extra[h.id], h.id))


class Admission:
    """Clients that wait for the same room share one search for it."""

    def __init__(
        self,
        node: ClusterNode,
        recovery: Recovery,
        saves: Saves,
        hurry: Callable[[OwnedRoom], None],
    ) -> None:
        self._node, self._rooms, self._membership = node, node.rooms, node.membership
        self._me, self._recovery, self._hurry = node.me, recovery, hurry
        self._waiting: dict[str, _Waiting] = {}
        self.limits = RoomLimits(node.rooms, node.settings)
        self._outdated = OutdatedRooms(node, recovery, saves, self._admit_to)

    def admit(self, peer: Peer, name: str, hello: Hello) -> None:
        self._outdated.route(peer, name, hello)

    def _admit_to(self, peer: Peer, name: str, hello: Hello) -> None:
        if owned := self._rooms.by_name.get(name):
            try:
                self._enter(owned, peer, hello)
            except Rejection as rejection:
                peer.close(rejection.message)
        elif name in self._waiting:
            self._waiting[name].append((peer, hello))
        else:
            self._waiting[name] = [(peer, hello)]
            self._node.tasks.create_task(self._serve(name))

    def _enter(self, owned: OwnedRoom, peer: Peer, hello: Hello) -> None:
        room = owned.room
        if not watches(peer, hello):
            self.limits.check_join(peer, room.name)
        if room.admit(peer, hello):
            self._hurry(owned)
        if any(member.peer is peer for member in room.players.values()):
            self.limits.on_seated(peer, room)

    def on_gained(self, name: str) -> None:
        """Seat those who wait for a room now, and not at their search's next look."""
        if waiting := self._waiting.get(name):
            self._waiting[name] = []
            self._seat(name, waiting)

    def _seat(self, name: str, waiting: _Waiting) -> None:
        for peer, hello in waiting:
            if not peer.closed:
                self.admit(peer, name, hello)

    async def _serve(self, name: str) -> None:
        last_message: Message | None = Redirect(None)
        try:
            last_message = await self._find(name)
        except Rejection as rejection:
            last_message = rejection.message
        except StoreError:
            last_message = STORE_DOWN
        finally:
            waiting = self._waiting.pop(name)
            for peer, _ in waiting if last_message else ():
                peer.close(last_message)
            self._seat(name, waiting)

    async def _find(self, name: str) -> Redirect | None:
        """Returns None once the room is here, or nobody waits for it any more."""
        owners_seen: dict[str, set[bytes | None]] = {}
        time = asyncio.get_running_loop().time
        deadline = time() + SEARCH_S
        while name not in self._rooms.by_name:
            if time() > deadline:
                raise Rejection("no_host", "no host can take the room over now", retry=True)
            waiting = self._waiting[name] = [w for w in self._waiting[name] if not w[0].closed]
            if not waiting:
                break
            stored = await self._node.store.read((ROOMS, name))
            if stored is None:
                waiting = list(waiting)  # Whoever comes meanwhile gets a look of their own.
                await self._look_again_for_tokens(name, waiting)
                if redirect := await self._open_for(name, waiting):
                    return redirect
                continue
            ownership = self.playable(name, stored)
            if self._recovery.is_orphan(ownership):
                await self._recovery.adopt_if_due(name, stored, ownership)
                if self._me.draining and name not in self._rooms.by_name:
                    return Redirect(None)
            elif redirect := self._to_owner(ownership, waiting, owners_seen):
                return redirect
            if name not in self._rooms.by_name:
                await self._membership.next()
        return None

    async def _look_again_for_tokens(self, name: str, waiting: _Waiting) -> None:
        """Before they are told that their room has closed."""
        returning = [(peer, hello) for peer, hello in waiting if hello.token]
        if returning:
            await self._node.renew()  # Only a write shows that the store has lost some.
        for peer, hello in returning:
            if await self._outdated.name_for_token(peer, name, hello) != name:
                peer.close(Redirect(self._me.url))  # It was set aside while they waited.

    def found(self, name: str, ownership: Ownership) -> RoomFound:
        """If the room has no host, this one looks for it."""
        host = self._membership.alive.get(str(ownership.owner), self._me)
        return RoomFound(name, codes.code_of(name, ownership.secret), host.url)

    def playable(self, name: str, stored: Stored) -> Ownership:
        if (ownership := self._recovery.read(name, stored)) is None:
            why = self._recovery.unreadable[stored.value]
            raise Rejection("incompatible", f"this host cannot run the room: {why}", retry=True)
        if ownership.quarantined:
            raise Rejection("quarantined", "the room was stopped, because it harmed two hosts")
        return ownership

    def _to_owner(
        self, ownership: Ownership, waiting: _Waiting, seen: dict[str, set[bytes | None]]
    ) -> Redirect | None:
        """A returning player may have just seen the owner die, so it must first show life."""
        owner = self._membership.alive.get(str(ownership.owner))
        if owner is None:
            return None
        records = seen.setdefault(owner.id, set())
        records.add(self._membership.record_of(owner.id))
        in_doubt = owner.url == self._me.url or any(hello.token for _, hello in waiting)
        # The first record is from before the hello, so the second may be a dead host's last.
        return None if in_doubt and len(records) < 3 else Redirect(owner.url)

    async def _open_for(self, name: str, waiting: _Waiting) -> Redirect | None:
        self.require_settled()
        openers = [(peer, h) for peer, h in waiting if not (h.token or watches(peer, h))]
        if name.startswith(codes.PREFIX):
            openers = []
        for peer, hello in waiting:
            if hello.token:
                peer.close(Refused("room_closed", "the room no longer exists"))
            elif not openers:
                peer.close(Refused("no_such_room", f"no room is called {name!r}"))
        if not openers:
            return None
        peer, hello = openers[0]
        scenario = hello.scenario or next(iter(self._node.library.own))
        host = self.host_for_new_room(scenario, insist=hello.redirected)
        if host is not self._me:
            return Redirect(host.url)
        try:
            await self.open(peer, name, scenario, hello.options)
        except Rejection as rejection:  # Another who waits may be within the limits.
            peer.close(rejection.message)
        return None

    # Opening a room.

    def require_settled(self) -> None:
        """A room that the store lacks may be one that its host is about to write again."""
        if not self._recovery.is_settled:
            raise Rejection("store_down", "the store has only just come back", retry=True)

    def hosts(self) -> Iterable[HostRecord]:
        """Those that are alive, with this one as it is now."""
        rooms = len(self._rooms) + len(self.limits.openers)
        self._me.full |= rooms >= self._node.settings.max_rooms
        return {**self._membership.alive, self._me.id: self._me}.values()

    def least_loaded(self, scenario: str) -> HostRecord:
        return least_loaded(self.hosts(), scenario)

    def host_for_new_room(self, scenario: str, insist: bool) -> HostRecord:
        """This one if it can and, unless the client was sent here, is not much the busier."""
        me, best = self._me, self.least_loaded(scenario)
        stays = insist or me.load - best.load < LOAD_MARGIN
        return me if scenario in self._node.library.own and me.accepting and stays else best

    def new_ownership(self, compiled: CompiledScenario) -> Ownership:
        return Ownership(
            id=secrets.token_hex(6),
            epoch=1,
            owner=self._me.id,
            scenario=compiled.scenario.name,
            scenario_hash=compiled.hash,
            build=self._me.build,
            has_rules=compiled.rules is not None,
            secret=secrets.token_hex(16),
        )

    async def open(
        self,
        peer: Peer,
        name: str,
        scenario: str,
        chosen: Mapping[str, Any] | None,
        set_up: Callable[[Match], None] = lambda _: None,
    ) -> bool:
        """Returns False if the name is taken."""
        compiled = self._node.library.own[scenario]
        options.require_valid(compiled.scenario, chosen)

        def prepare(match: Match) -> None:
            match.choose_options(chosen or {})
            set_up(match)

        ownership = self.new_ownership(compiled)
        with self.limits.opening(peer, name):
            state = await self._node.loader.create(compiled, prepare)
            opened = await self._rooms.claim(name, None, ownership, state)
        if opened:
            log.info("room opened", room=name, scenario=scenario)
        return opened
