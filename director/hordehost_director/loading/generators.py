"""Runs a map's generator, and makes a mesh and a scenario's places of what it lays out."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hordehost_director.compiled.scenario import GeneratedMap
from hordehost_director.core.errors import RulesError
from hordehost_director.loading.markers import adopt_markers, gathered, matching
from hordehost_director.scenario.document import Fault, Faults
from hordehost_director.scenario.map import Map, MapPiece, PieceConnector
from hordehost_director.scripting.importing import RulesModule
from hordehost_director.scripting.layouts import (
    POINTS_MAX,
    POLYGONS_MAX,
    Layout,
    Plan,
    require_at_most,
)
from hordehost_director.scripting.tracebacks import report
from hordehost_protocol.errors import UserError, choices
from hordehost_world.nav import MapError, NavMesh, from_outline
from hordehost_world.nav.links import Point
from hordehost_world.nav.pieces import Opening, Piece, Placement, Pose, stitch

STEPS = 20_000_000
PLACES = ("start", "spawn_points", "doors")
"""The fields of a scenario that a generator decides."""
_INSIDE_M = 1.0


def generate_sample(
    data: dict[str, Any], settings: Map, rules: RulesModule | None, folder: Path
) -> tuple[NavMesh, GeneratedMap]:
    """The map of seed 0, with which a scenario is checked and stored. Raises `Faults`."""
    at = "map", "generator"
    text = "does not go with a map's `generator`, which gives this through its `Layout`"
    if given := [Fault((field,), text) for field in PLACES if data.get(field)]:
        raise Faults(given)
    if rules is None:
        raise Faults([Fault(at, "is a function of the rules, so the scenario needs `rules`")])
    meshes = {name: _baked(name, piece, folder) for name, piece in settings.pieces.items()}
    pieces = read_pieces(settings, meshes)
    try:
        mesh, generated = run_generator(data, settings, rules, pieces, 0, {})
    except RulesError as error:
        raise Faults([Fault(at, str(error))]) from None
    generated.piece_meshes = meshes
    return mesh, generated


def _baked(name: str, piece: MapPiece, folder: Path) -> bytes:
    try:
        return piece.build(folder).to_bytes()
    except UserError as error:
        raise Faults([Fault(("map", "pieces", name), str(error))]) from None


def read_pieces(settings: Map, meshes: Mapping[str, bytes]) -> dict[str, Piece]:
    """Raises `Faults` for connectors that do not fit their meshes."""
    pieces = {}
    for name, piece in settings.pieces.items():
        try:
            mesh = NavMesh.from_bytes(meshes[name])
            openings = dict(_openings(piece, mesh.markers))
            pieces[name] = Piece(mesh, openings, piece.border, piece.footprint)
        except MapError as error:
            raise Faults([Fault(("map", "pieces", name), str(error))]) from None
    return pieces


def _openings(piece: MapPiece, markers: Mapping[str, Point]) -> Iterator[tuple[str, Opening]]:
    marked = {name: PieceConnector() for name in markers if name.lower().startswith("connector")}
    for name, connector in (marked | piece.connectors).items():
        if (position := connector.position or markers.get(name)) is None:
            raise MapError(
                f"the connector {name!r} needs a `position`, or a marker of its name in the file; "
                f"{choices(name, markers)}"
            )
        yield name, Opening(position, connector.width or piece.connector_width, connector.yaw)


def run_generator(
    data: dict[str, Any],
    settings: Map,
    rules: RulesModule,
    pieces: Mapping[str, Piece],
    seed: int,
    args: Mapping[str, Any],
) -> tuple[NavMesh, GeneratedMap]:
    """Also puts the `PLACES` in a scenario's `data`. Raises `RulesError`."""
    plan = _plan(settings, rules, pieces, seed, args)
    try:
        mesh = settings.with_auto_links(_mesh(plan, settings, pieces))
        require_at_most(mesh.polygons, POLYGONS_MAX, "polygons")
        require_at_most(len(mesh.markers), POINTS_MAX, "markers")
        _require_joints(plan, mesh)
        _require_links(plan, mesh)
    except (MapError, ValueError) as error:
        raise unusable(settings, seed, args, error) from None
    data["start"] = [list(start) for start in plan.starts]
    data["spawn_points"] = {n: it.model_dump(exclude_unset=True) for n, it in plan.points.items()}
    data["doors"] = {name: door.model_dump() for name, door in plan.doors.items()}
    adopt_markers(data, settings, mesh)
    return mesh, GeneratedMap(
        [{"name": it.name, "position": [*it.position], "yaw": it.yaw} for it in plan.placed],
        _rounded(plan.outline),
        [{"look": look, "corners": _rounded(ring)} for ring, look in plan.obstacles],
    )


def unusable(settings: Map, seed: int, args: Mapping[str, Any], cause: Exception) -> RulesError:
    error = RulesError(f"{_called(settings, seed, args)} made a map that cannot be used: {cause}")
    error.repeats = True
    return error


def _called(settings: Map, seed: int, args: Mapping[str, Any]) -> str:
    given = "".join(f", {name}={value!r:.60}" for name, value in args.items())
    return f"the generator {settings.generator!r} (seed={seed}{given:.400})"


def _plan(
    settings: Map,
    rules: RulesModule,
    pieces: Mapping[str, Piece],
    seed: int,
    args: Mapping[str, Any],
) -> Plan:
    name, plan, meter = str(settings.generator), Plan(), rules.meter
    if (generator := rules.generators.get(name)) is None:
        raise RulesError(
            f"the rules have no @rules.map_generator called {name!r}; "
            f"{choices(name, rules.generators)}"
        )
    try:
        inspect.signature(generator).bind(None)
    except TypeError:
        raise RulesError(
            f"{name} needs a default for each argument after the first, to be checked with"
        ) from None
    meter.grant(STEPS)
    try:
        generator(Layout(plan, pieces, seed, meter), **copy.deepcopy(dict(args)))
        meter.spend(0)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise report(f"{_called(settings, seed, args)} failed", meter.overrun or error) from None
    return plan


def _mesh(plan: Plan, settings: Map, pieces: Mapping[str, Piece]) -> NavMesh:
    links = [link.off_mesh for link in plan.links]
    if plan.outline:
        obstacles = [ring for ring, _ in plan.obstacles]
        return from_outline(plan.outline, obstacles, 0.0, links, settings.baked_radius or 0.0)
    if not plan.placed:
        raise MapError("it has no ground; call `layout.outline` or `layout.place`")
    placed = [Placement(pieces[it.name], Pose(it.position, it.yaw)) for it in plan.placed]
    places = (
        {name: at for name, at in it.markers.items() if name not in it.connectors}
        for it in plan.placed
    )
    patterns = (settings.pieces[it.name].markers for it in plan.placed)
    return stitch(placed, links, gathered(map(matching, places, patterns)), settings.step_height)


def _require_joints(plan: Plan, mesh: NavMesh) -> None:
    """Where two connectors meet, a body must be able to walk from one piece into the other."""
    for pair in plan.joints:
        spots = [mesh.nearest(it.position.toward(it.yaw, -_INSIDE_M)) for it in pair]
        if len({mesh.island(spot) for spot in spots if spot}) > 1:
            where = ", ".join(f"{value:.2f}" for value in pair[0].position)
            raise MapError(
                f"the connectors {pair[0].name!r} and {pair[1].name!r} meet at ({where}), but "
                "nothing can walk between them; check their width, and any `collision` there"
            )


def _require_links(plan: Plan, mesh: NavMesh) -> None:
    attached = {mesh.links[number][:2] for number in mesh.ground.hops["link"].tolist()}
    for link in plan.links:
        if (link.start, link.end) not in attached:
            raise MapError(
                f"the link from {link.start} to {link.end} has an end that is further from the "
                "navmesh than its `radius`"
            )


def _rounded(ring: list[tuple[float, float]]) -> list[list[float]]:
    return [[round(x, 3), round(z, 3)] for x, z in ring]
