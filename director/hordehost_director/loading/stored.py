"""Reading what `CompiledScenario.to_bytes` wrote."""

from collections.abc import Iterable
from typing import Any

from hordehost_director.compiled.rules import LoadedRules, pick_rules
from hordehost_director.compiled.scenario import FORMAT, CompiledScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.scenario.document import validate
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.encoding import unpack
from hordehost_world.nav import Level, NavMesh


def mesh_hash_in(data: bytes) -> str:
    """Which mesh `compiled_from_bytes` needs."""
    return str(_fields(data)["mesh"])


def scenario_in(data: bytes) -> Scenario:
    return _scenario(_fields(data))


def compiled_from_bytes(
    data: bytes, mesh: NavMesh, loaded: Iterable[LoadedRules] = (), level: Level | None = None
) -> CompiledScenario:
    """It imports nothing: any rules that it needs must be among those that are `loaded`."""
    fields = _fields(data)
    scenario, rules = _scenario(fields), pick_rules(fields.get("rules"), loaded)
    # Checkpoints and clients hold codes, so a later release may only add names at the end.
    return CompiledScenario(scenario, mesh, fields["names"], rules, level, data)


def _fields(data: bytes) -> dict[str, Any]:
    return FORMAT.upgrade(unpack(data))


def _scenario(fields: dict[str, Any]) -> Scenario:
    return validate(Scenario, fields["scenario"], {"directors": DIRECTOR_SETTINGS})
