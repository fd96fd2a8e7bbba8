"""Removes saves when their time is up, without reading any.

Saves that were made at about the same time, and are kept equally long, form a group. A group's age
starts over with each save that joins it, so the wall clock that names it can only delay a removal.
"""

import time

from hordehost_server.cluster.ages import Ages
from hordehost_server.cluster.saves.records import SaveRecord, all_keys
from hordehost_server.cluster.writer import StoreWriter
from hordehost_server.store import Changes

GROUPS = "save_groups"
"""By group, named for its `keep_s` and period: the id of the latest save that joined it."""
PERIODS = 100
"""There are about this many groups for each `keep_s`, so a save is removed up to 1% late."""
REMOVALS_AT_ONCE = 64


def _members(group: str) -> str:
    """By save id: nothing."""
    return f"save_group:{group}"


def scheduling(record: SaveRecord) -> Changes:
    """The changes by which it is removed `keep_s` from now."""
    group = f"{record.keep_s!r}/{time.time() * PERIODS // max(record.keep_s, 1):.0f}"
    return {(GROUPS, group): record.id.encode(), (_members(group), record.id): b""}


async def remove_expired(writer: StoreWriter, ages: Ages) -> None:
    groups = await writer.store.read_collection(GROUPS)
    tags = {group: f"{group}/{latest.value.decode()}" for group, latest in groups.items()}
    ages_s = await ages.count(tags.values())
    for group, latest in groups.items():
        if ages_s[tags[group]] > float(group.partition("/")[0]):
            await _remove(writer, group, latest.value)


async def _remove(writer: StoreWriter, group: str, latest: bytes) -> None:
    members, unchanged = _members(group), {(GROUPS, group): latest}
    ids = list(await writer.store.read_collection(members))
    for start in range(0, len(ids), REMOVALS_AT_ONCE):
        some = ids[start : start + REMOVALS_AT_ONCE]
        keys = [key for each in some for key in ((members, each), *all_keys(each))]
        if not await writer.write(dict.fromkeys(keys), unchanged):
            return
    await writer.write(dict.fromkeys(unchanged), unchanged)
