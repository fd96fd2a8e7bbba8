"""The format of a match's checkpoint, and the migrations that lead to it."""

import ast
import re
from functools import partial

import numpy as np

from hordehost_director.state.status_migration import statuses_of_2
from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import Fields, Format
from hordehost_protocol.stored.migrations import convert, name_items, rename


def _array_of_1(packed: tuple[str, bytes], **lengths: int) -> Fields:
    """Format 1 had the layout as text, without the lengths of the fields that are arrays."""
    layout = []
    for name, kind in re.findall(r"(\w+):(\[.*?\]|\S+)", packed[0]):
        kind = ast.literal_eval(kind) if kind.startswith("[") else kind
        layout.append([name, kind, [lengths[name]]] if name in lengths else [name, kind])
    return {"layout": pack(layout), "bytes": packed[1]}


def _parts_of_1(match: Fields) -> Fields:
    """Format 1 had lists where there are now parts with named fields."""
    pool_status, *spawners = match["pipeline"]
    match["pipeline"] = {"pool_status": pool_status, "party_away": match.pop("away")}
    match["pipeline"]["spawners"] = [{"state": state} for state in spawners]
    names = ("common", "state", "pace")
    match["directors"] = [dict(zip(names, each, strict=False)) for each in match["directors"]]
    match["timeline"], match["party"] = {"tick": match.pop("tick")}, {"state": match["party"]}
    match["round_manager"] = (state := match.pop("round")) and {"state": state}
    world, pool = match["world"], match["world"]["pool"]
    pool |= zip(("enemies", "bodies", "spawns"), map(_array_of_1, pool.pop("arrays")), strict=True)
    pool |= zip(("last_id", "reused", "peak_active"), pool.pop("counts"), strict=True)
    world |= {"context": {"now": world.pop("now")}, "abilities": {"casters": world.pop("troupe")}}
    return match


def _numbers(values: list[int]) -> Fields:
    return {"value": np.array(values, np.int32)}


_THROTTLED = ("common.status", "pace.notice", "state.kept.stage")
_DIRECTION = {f"way_{axis}": f"dir_{axis}" for axis in "xyz"}
_OFFSET = {f"lean_{axis}_m": f"offset_{axis}_m" for axis in "xyz"}
_STEERING = {f"aim_{what}": f"steer_{what}" for what in ("x_m", "y_m", "z_m", "poly")}

_FROM_1 = [
    convert("", _parts_of_1),
    rename("world", armory="weapons", turrets="turret_ready_ticks"),
    name_items("world.weapons", "counts", "history", "debuffs", "shots"),
    convert("world.players", partial(_array_of_1, loaded=32, spare=32)),
    convert("world.abilities.casters", partial(_array_of_1, ready_ticks=4)),
    convert("world.weapons.shots", partial(_array_of_1, struck=18)),
    *(convert(f"world.{path}", _array_of_1) for path in ("cameras", "weapons.debuffs")),
    *(convert(f"world.{path}", _numbers) for path in ("turret_ready_ticks", "weapons.counts")),
    convert("world.weapons.history", lambda data: {"value": np.frombuffer(data, "<i2")}),
    rename("world.players", news="dirty", helping_tick="reviving_tick", **_OFFSET),
    rename("world.players", arms_clock="weapon_clock"),
    rename("world.pool.enemies", post="spawner", grip="ability_control"),
    rename("world.pool.bodies", gait="move_flags", build="size_class", girth_m="min_gap_m"),
    rename("world.pool.bodies", hop="link_end", aloft_s="link_time_s"),
    rename("world.pool.bodies", aim="steer_kind", **_STEERING),
    rename("world.abilities.casters", form="ability", calm_tick="regeneration_tick", **_DIRECTION),
    rename("world.abilities.casters", struck="hit_seats"),
    rename("world.weapons.shots", struck="hit_ids", **_DIRECTION, **_OFFSET),
    rename("round_manager.state", verdict="forced_outcome"),
    rename("pipeline.spawners.*.state", blameless_tick="expiry_from_tick"),
    rename("directors.*.state", ledger="account", lasting="kept"),
    rename("directors.*.state", nerves="players", roster="threats"),
    rename("directors.*.pace", beat_tick="think_tick"),
    *(rename(f"directors.*.{path}", stirred="dirty") for path in _THROTTLED),
    rename("pipeline.pool_status", stirred="dirty"),
    name_items("rules", "state", "stream", "phase", "properties", "timers"),
    convert("rules.state", lambda saved: {"saved": saved}),
    convert("rules.stream", lambda drawn: {"drawn": drawn}),
    convert("rules.properties", lambda bags: {"bags": bags}),
    name_items("rules.timers", "last_id", "queue"),
]

_FROM_2 = [convert("world", statuses_of_2)]

FORMAT = Format("checkpoint", _FROM_1, _FROM_2)
