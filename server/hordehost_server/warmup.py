"""Compiles the kernels, or loads them from their cache, before any player is let in."""

from pathlib import Path
from typing import get_args

import hordehost_director
import hordehost_protocol
import hordehost_world
from hordehost_director.directors.credits.stragglers import is_seen
from hordehost_director.match import Match
from hordehost_director.scenario.loading import load_stage
from hordehost_director.spawning.settings import PatternName
from hordehost_director.spawning.spawner import Order
from hordehost_director.stage import Stage
from hordehost_protocol.commands import Input, Join, Request
from hordehost_server.room.encoder import StateEncoder
from hordehost_server.room.ledger import Ledger
from hordehost_server.room.printing import packed_snapshot
from hordehost_world.jit import CACHE_FOLDER, source_digest
from hordehost_world.nav import NavMesh
from hordehost_world.sim.world import World

_CREDITS = (
    "{type: credits, safe_ring: {inner: 1, outer: 9}, exploration: "
    "{initial: 100, interval: 0.25, saving_chance: 0, modes: {single: 0, procedural: 1}}}"
)
_DONE = CACHE_FOLDER / "rehearsed"


def build_fingerprint() -> str:
    """Hosts with the same fingerprint play every tick alike."""
    packages = (hordehost_protocol, hordehost_world, hordehost_director)
    return source_digest(*(Path(package.__path__[0]) for package in packages))


def is_compiled() -> bool:
    return _DONE.exists()


def rehearse() -> None:
    """Call every kernel that a room can call. Compiling one in a tick would cost the lease."""
    spawners = [
        f"{{type: waves, name: {pattern}, pattern: {pattern}}}" for pattern in get_args(PatternName)
    ]
    spawners += [
        "{type: stress, distance: [5, 14]}",
        "{type: adaptive, max_budget: 5}",
        _CREDITS,
    ]
    unlike_arena = [
        "map.fit=true",
        "spawn_points.ArenaNorth.size_x=1",
        "spawn_points.AgainstAWall=[0, 0, 99]",
        "turrets.ArenaTurret.only=",
    ]
    stage = load_stage("arena", [f"directors=[{', '.join(spawners)}]", *unlike_arena])
    stage = Stage.from_bytes(stage.to_bytes(), NavMesh.from_bytes(stage.mesh.to_bytes()))
    ledger = Ledger(Match(stage, 0))
    ledger.play([(0, Join("", "")), (0, Input(1)), (0, Request(1, "catalog"))])
    ledger.play([(0, Request(2, "crescendo"))])
    for _ in range(10):
        ledger.play([])
    splitter = ledger.match.pipeline.spawners[0].spawn_now(Order("splitter"))
    assert splitter is not None
    ledger.match.world.troupe.nests(splitter.id, 0.5, 1)
    is_seen(ledger.match.world, splitter.id)
    StateEncoder().encode(ledger.match.world.table)
    packed_snapshot(*ledger.match.snapshot_parts(ledger.match.world.table))
    ledger.follow_seats()
    Ledger.restore(stage, ledger.checkpoint()).play([(0, Input(2))])
    _rehearse_passages()
    _rehearse_squad(ledger.match.world, splitter.id)
    if CACHE_FOLDER.is_dir() and not is_compiled():
        _DONE.touch()


def _rehearse_passages() -> None:
    door = "doors.Gate={start: [-1, 0, 2], end: [1, 0, 2]}"
    links = "map.links=[{start: [0, 0, 1], end: [0, 0, 3]}]"
    world = Match(load_stage("arena", [door, links, "map.holes=pits"]), 0).world
    near, far = (world.mesh.nearest((0.0, 0.0, z)) for z in (1.0, 3.0))
    assert near and far
    world.mesh.path(near, far)
    world.footing(near, 0)


def _rehearse_squad(world: World, enemy_id: int) -> None:
    squad = world.squad
    squad.damage_enemy(enemy_id, 1, 0)
    squad.boost(0, speed=2)
    squad.equip(0, "weapon")
    squad.damage_player(0, 1e9, 0)
    squad.revive(0)
    squad.damage_player(0, 1e9, 0)
    squad.respawn_dead()
    world.armory.fly(world.now)
