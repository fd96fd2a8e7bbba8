"""Removes from the store what nothing needs any more. Any host may do it at any time."""

from contextlib import suppress

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster import records
from hordehost_server.cluster.custody import Custody
from hordehost_server.cluster.library import LAST_UPLOAD
from hordehost_server.cluster.records import SEQ_BYTES, Deed, Profile
from hordehost_server.store import Key, Stored

EVICTION_KEPT_S = 24 * 3600
"""A host that wakes after longer than this takes its missing record for lost writes."""
QUARANTINE_KEPT_S = 24 * 3600


async def tidy(custody: Custody) -> None:
    # If a later release has written something here, only that release knows what is in use.
    with suppress(FormatError), reading("store"):
        await _tidy(custody)


async def _tidy(custody: Custody) -> None:
    store = custody.store
    # The order matters. Whatever is read later can only have gained users, not lost them unseen.
    upload = await store.read(LAST_UPLOAD)
    evicted = await store.read_shelf(records.EVICTED)
    blames = await store.read_shelf(records.BLAME)
    listings = await store.read_shelf(records.LISTINGS)
    hosts = await store.read_shelf(records.HOSTS)
    stored_rooms = await store.read_shelf(records.ROOMS)
    deeds = {name: Deed.from_bytes(stored.value) for name, stored in stored_rooms.items()}

    for name, deed in deeds.items():
        if deed.quarantined and stored_rooms[name].age_s > QUARANTINE_KEPT_S:
            await remove_room(custody, name, stored_rooms[name])

    owners, ids = {deed.owner for deed in deeds.values()}, {deed.id for deed in deeds.values()}
    unused: list[Key] = [(records.BLAME, tag) for tag in blames if tag.split(".")[0] not in ids]
    unused += [(records.LISTINGS, host) for host in listings if host not in hosts]
    for host, mark in evicted.items():
        if host in owners:
            continue
        if not mark.value:
            shelf = records.journal_shelf(host)
            batches = dict.fromkeys((shelf, batch) for batch in await store.read_shelf(shelf))
            await custody.write({**batches, (records.EVICTED, host): b"tidied"})
        elif mark.age_s > EVICTION_KEPT_S:
            unused.append((records.EVICTED, host))

    profiles = [Profile.from_bytes(stored.value[SEQ_BYTES:]) for stored in hosts.values()]
    used = {deed.stage for deed in deeds.values()} | {s for p in profiles for s in p.stages}
    stages = await store.read_shelf(records.STAGES)
    meshes = {key: CompiledScenario.mesh_hash(stored.value) for key, stored in stages.items()}
    used_meshes = {mesh for key, mesh in meshes.items() if key in used}
    unused += [(records.STAGES, key) for key in stages if key not in used]
    unused += [(records.MESHES, mesh) for mesh in meshes.values() if mesh not in used_meshes]
    if unused:
        await custody.write(dict.fromkeys(unused), {LAST_UPLOAD: upload.value if upload else None})
    custody.library.keep_only(used | set(custody.profile.stages))


async def remove_room(custody: Custody, name: str, stored: Stored) -> bool:
    """Delete a room that no host holds."""
    keys = [(records.ROOMS, name), (records.CHECKPOINTS, name)]
    return await custody.write(dict.fromkeys(keys), {(records.ROOMS, name): stored.value})
