"""Removes from the store what nothing needs any more. Any host may do it at any time."""

from collections.abc import Container
from contextlib import suppress

from hordehost_director.loading.stored import mesh_hash_in
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster import records
from hordehost_server.cluster.library import LAST_UPLOAD
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import removal
from hordehost_server.cluster.records import SEQ_BYTES, HostRecord, Ownership
from hordehost_server.room import names
from hordehost_server.store import Key, Stored

EVICTION_KEPT_S = 24 * 3600
"""A host that wakes after longer than this takes its missing record for lost writes."""
UNPLAYABLE_KEPT_S = 24 * 3600
"""For a room in quarantine, and one that was set aside and that no host takes."""


async def clean_up(node: ClusterNode, refused: Container[str] = ()) -> None:
    """`refused` names the rooms without a host that this one cannot read."""
    # If a later release has written something here, only that release knows what is in use.
    with suppress(FormatError), reading("store"):
        await _clean_up(node, refused)


async def _clean_up(node: ClusterNode, refused: Container[str]) -> None:
    store = node.store
    # The order matters. Whatever is read later can only have gained users, not lost them unseen.
    upload = await store.read(LAST_UPLOAD)
    evicted = await store.read_collection(records.EVICTED)
    blames = await store.read_collection(records.BLAME)
    listings = await store.read_collection(records.LISTINGS)
    hosts = await store.read_collection(records.HOSTS)
    stored_rooms = await store.read_collection(records.ROOMS)
    ownerships = {name: Ownership.from_bytes(stored.value) for name, stored in stored_rooms.items()}

    stuck = {
        name: ownership
        for name, ownership in ownerships.items()
        if ownership.quarantined or (names.is_aside(name) and ownership.owner not in hosts)
    }
    stuck_s = await node.room_ages.count(ownership.tag for ownership in stuck.values())
    for name, ownership in stuck.items():
        is_unplayable = ownership.quarantined or name in refused
        if is_unplayable and stuck_s[ownership.tag] > UNPLAYABLE_KEPT_S:
            await remove_room(node, name, stored_rooms[name])

    owners = {ownership.owner for ownership in ownerships.values()}
    ids = {ownership.id for ownership in ownerships.values()}
    unused: list[Key] = [(records.BLAME, tag) for tag in blames if tag.split(".")[0] not in ids]
    unused += [(records.LISTINGS, host) for host in listings if host not in hosts]
    evicted_s = await node.eviction_ages.count(evicted)
    for host, mark in evicted.items():
        if host in owners:
            continue
        if not mark.value:
            journal = records.journal_collection(host)
            batches = {(journal, batch): None for batch in await store.read_collection(journal)}
            await node.writer.write({**batches, (records.EVICTED, host): b"cleaned"})
        elif evicted_s[host] > EVICTION_KEPT_S:
            unused.append((records.EVICTED, host))

    used = {ownership.scenario_hash for ownership in ownerships.values()}
    for stored in hosts.values():
        used.update(HostRecord.from_bytes(stored.value[SEQ_BYTES:]).scenario_hashes)
    scenarios = await store.read_collection(records.SCENARIOS)
    meshes = {key: mesh_hash_in(stored.value) for key, stored in scenarios.items()}
    used_meshes = {mesh for key, mesh in meshes.items() if key in used}
    unused += [(records.SCENARIOS, key) for key in scenarios if key not in used]
    unused += [(records.MESHES, mesh) for mesh in meshes.values() if mesh not in used_meshes]
    if unused:
        await node.writer.write(dict.fromkeys(unused), {LAST_UPLOAD: upload and upload.value})
    node.library.keep_only(used | set(node.me.scenario_hashes))


async def remove_room(node: ClusterNode, name: str, stored: Stored) -> bool:
    """Delete a room that no host holds."""
    changes = removal(name)
    with suppress(FormatError):
        maps = records.map_collection(Ownership.from_bytes(stored.value).id)
        changes |= {(maps, key): None for key in await node.store.read_collection(maps)}
    return await node.writer.write(changes, {(records.ROOMS, name): stored.value})
