"""Compiles the kernels, or loads them from their cache, before any player is let in."""

import sys
from contextlib import ExitStack, suppress
from typing import get_args

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.loader import load_compiled
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.scenario.spawning import PatternName
from hordehost_director.scenario.view import ViewSettings
from hordehost_director.spawning.orders import Order
from hordehost_protocol.commands import Input, Join, Request
from hordehost_protocol.events import OrderChanged
from hordehost_server.replication.bulk_encoding import packed_snapshot
from hordehost_server.replication.player_view import PlayerView
from hordehost_server.replication.state_encoder import StateEncoder
from hordehost_server.room.state import RoomState
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import compile_workers
from hordehost_world.jit.backend import CACHE_FOLDER, IS_DISABLED
from hordehost_world.nav import NavMesh
from hordehost_world.sim import Mark, Shot

_CREDITS = (
    "{type: credits, safe_ring: {inner: 1, outer: 9}, exploration: "
    "{initial: 100, interval: 0.25, saving_chance: 0, modes: {single: 0, procedural: 1}}}"
)
_DONE = CACHE_FOLDER / "complete"


def is_compiled() -> bool:
    return _DONE.exists()


def warm_up() -> None:
    """Call every kernel that a room can call. Compiling one in a tick would cost the lease."""
    is_cold = not (is_compiled() or IS_DISABLED)
    with ExitStack() as stack:
        if is_cold:
            jobs = [["-m", __name__, str(first)] for first in range(len(_SIDE_STEPS))]
            stack.enter_context(compile_workers.run_workers(jobs))
            stack.enter_context(compile_workers.infrequent_gc())
        compiled = _busy_scenario()
        # The tick is nearly half of the work. The workers take the rest in the other order.
        for step in (_run_tick, *reversed(_SIDE_STEPS), _run_blocking, _run_room):
            step(compiled)
    if is_cold:
        with suppress(OSError):  # The fallback can do without a cache.
            _DONE.touch()


def _work(first: int) -> None:
    compile_workers.exit_with_parent()
    with compile_workers.infrequent_gc():
        compiled = _busy_scenario()
        for step in _SIDE_STEPS[first:] + _SIDE_STEPS[:first]:
            step(compiled)


def _busy_scenario() -> CompiledScenario:
    spawners = [
        f"{{type: waves, name: {pattern}, pattern: {pattern}}}" for pattern in get_args(PatternName)
    ]
    spawners += ["{type: stress, distance: [5, 14]}", "{type: adaptive, max_budget: 5}", _CREDITS]
    unlike_arena = [
        "map.fit=true",
        "spawn_points.ArenaNorth.size_x=1",
        "spawn_points.AgainstAWall=[0, 0, 99]",
        "turrets.ArenaTurret.only=",
        "statuses.any={}",
    ]
    compiled = load_compiled("arena", [f"directors=[{', '.join(spawners)}]", *unlike_arena])
    return compiled_from_bytes(compiled.to_bytes(), NavMesh.from_bytes(compiled.mesh.to_bytes()))


def _run_tick(compiled: CompiledScenario) -> None:
    Match(compiled, 0).world.step([], 1)


def _run_room(compiled: CompiledScenario) -> None:
    state = RoomState(Match(compiled, 0))
    _play_a_while(state)
    RoomState.restore(compiled, state.checkpoint()).play([(0, Input(2))])


def _play_a_while(state: RoomState) -> None:
    state.play([(0, Join("", "")), (0, Input(1)), (0, Request(1, "catalog"))])
    state.play([(0, Request(2, "crescendo"))])
    for _ in range(10):
        state.play([])


def _run_directors(compiled: CompiledScenario) -> None:
    match = Match(compiled, 0)
    match.world.step = lambda inputs, now: []  # type: ignore[method-assign]  # Another step's kernel.
    _play_a_while(RoomState(match))
    (encoder := StateEncoder()).encode(match.world.table)
    scenario = match.root.scenario.model_copy(update={"view": ViewSettings(range=5)})
    view = PlayerView(0, scenario, match.visibility)
    view.begin(encoder.sent)
    view.advance(match.result(), encoder.sent, 0, 0)
    packed_snapshot(*match.snapshot_parts(match.world.table))


def _run_combat(compiled: CompiledScenario) -> None:
    match = Match(compiled, 0)
    world, players = match.world, match.world.players
    match.party.apply(0, Join("", ""))
    splitter = match.pipeline.spawn_now(match.pipeline.spawners[0], Order("splitter"))
    assert splitter is not None
    world.warm_up_projectiles()
    world.step_abilities()
    world.spots.for_children(splitter.id, 0.5, 1)
    world.spots.is_seen(splitter.id)
    world.enemies.damage(splitter.id, 1, 0)
    world.enemies.land((0, splitter.id, 0, 0, 0, 0), 1.0)
    players.land((0, 0, 0, 0, 0, 0), 1.0)
    players.boost(0, speed=2)
    world.statuses.clear(0)
    players.equip(0, "weapon")
    players.damage(0, 1e9, 0)
    players.revive(0)
    players.damage(0, 1e9, 0)
    players.respawn_dead()


def _run_shots(_: CompiledScenario) -> None:
    match = Match(load_compiled("arena", ["players.friendly_fire=1"]), 0)
    world, rays = match.world, match.world.rays
    enemy = match.pipeline.spawn_now(match.pipeline.spawners[0], Order("grunt"))
    assert enemy is not None
    world.warm_up_mounts()
    eye = rays.enemy_eye(enemy.id)
    rays.sees(eye, rays.player_eye(0))
    rays.cast(eye.at, eye.at, bodies=True)
    world.shots.fire(Shot("weapon", eye, world.players.aim(0)))


def _run_goals(compiled: CompiledScenario) -> None:
    match = Match(compiled, 0)
    world = match.world
    match.party.apply(0, Join("", ""))
    grunt = match.pipeline.spawn_now(match.pipeline.spawners[0], Order("grunt"))
    assert grunt is not None
    world.senses.add(grunt.id, 0)
    world.senses.face(grunt.id, 1.0, 0.0)
    world.goals.step()
    world.enemies.push(grunt.id, 1.0, 0.0)
    world.players.push(0, 1.0, 0.0)


def _run_specials(compiled: CompiledScenario) -> None:
    match = Match(compiled, 0)
    world, spawner = match.world, match.pipeline.spawners[0]
    match.party.apply(0, Join("", ""))
    pinner = match.pipeline.spawn_now(spawner, Order("pinner"))
    assert pinner is not None
    spot = world.players.in_play()[0]
    world.enemies.use(pinner.id, 0, spot, 0)
    world.grabs.grabbers[0] = pinner.id
    world.grabs.step()
    world.enemies.push(pinner.id, 1.0, 0.0)
    world.grabs.step()
    world.statuses.apply(world.table_row(pinner.id), compiled.status_columns["any"], 9, None, None)
    spawner.transform(pinner.id, "grunt")
    world.telegraphs.add(Mark(spot, None, 1.0, 0, 0, 0, 1.0, 0, 0.0, [], None, False))
    world.telegraphs.step()


def _run_blocking(_: CompiledScenario) -> None:
    Match(load_compiled("arena", ["players.solid=true"]), 0).step()


def _run_passages(_: CompiledScenario) -> None:
    door = "doors.Gate={start: [-1, 0, 2], end: [1, 0, 2]}"
    links = "map.links=[{start: [0, 0, 1], end: [0, 0, 3]}]"
    found = "map.holes=pits", "map.auto_links=true"
    world = Match(load_compiled("arena", [door, links, *found]), 0).world
    near, far = (world.mesh.nearest((0.0, 0.0, z)) for z in (1.0, 3.0))
    assert near and far
    world.mesh.path(near, far)
    world.spots.clear_of_walls(near, 0)


def _run_objects(_: CompiledScenario) -> None:
    trap = "{trigger: true, health: 1, weapon: weapon, at: [0, 0, 0]}"
    types = f"objects={{trap: {trap}, gem: {{pickup: true}}}}"
    match = Match(load_compiled("arena", [types, "max_objects=2", "kinds.grunt.drops=gem"]), 0)
    assert match.objects is not None
    match.objects.reset()
    for _gem in range(2):
        match.objects.place("gem", (0, 0, 0))
    match.objects.step()
    match.pipeline.spawn_now(match.pipeline.spawners[0], Order("splitter"))
    match.world.attack_objects()
    match.world.warm_up_objects()
    match.world.mesh.raycast(
        match.compiled.places.starts[0], *direction(match.objects.stream.random())
    )


def _run_obstacles(_: CompiledScenario) -> None:
    types = "objects={wall: {solid: true, at: [0, 0, 2]}}"
    links = "map.links=[{start: [0, 0, 1], end: [0, 0, 3]}]"
    match = Match(load_compiled("arena", [types, links]), 0)
    world, start = match.world, match.compiled.places.starts[0]
    assert match.objects and world.obstacles
    match.objects.reset()
    world.spots.clear_of_walls(start, 0)
    world.obstacles.solids.path(start, start, links=True)
    world.obstacles.solids.pieces_around([start])
    world.warm_up_obstacles()


def warm_up_bots(_: CompiledScenario | None = None) -> None:
    """The part of `warm_up` that a process needs which only plays bots over sockets."""
    wall = "objects={wall: {size: [4, 2, 1], solid: true, at: [0, 0, 2]}}"
    door = "doors.Gate={start: [-1, 0, 6], end: [1, 0, 6]}"
    match = Match(load_compiled("arena", [wall, door, "players.bots=true"]), 0)
    assert match.objects is not None
    match.objects.reset()
    match.party.apply(0, Join("", ""))
    match.party.review()
    match.bots.hear([])
    match.bots.give(OrderChanged(1, "position", (0, 0, 400)))
    match.bots.think()
    match.bots.progress(1)
    ground, routes = match.world.ground, match.bots.brain.routes
    for place in (0.0, 0.0, 4.0), (0.0, 0.0, 999.0):
        routes.find(ground, match.compiled.places.starts[0], place)


_SIDE_STEPS = (
    warm_up_bots,
    _run_combat,
    _run_obstacles,
    _run_shots,
    _run_directors,
    _run_goals,
    _run_passages,
    _run_objects,
    _run_specials,
)
"""None of these needs the tick's kernel, so other processes can compile them meanwhile."""

if __name__ == "__main__":
    _work(int(sys.argv[1]))
