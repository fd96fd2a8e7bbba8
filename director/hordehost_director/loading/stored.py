"""Reading what `CompiledScenario.to_bytes` wrote."""

from collections.abc import Iterable

from hordehost_director.compiled.rules import LoadedRules, pick_rules
from hordehost_director.compiled.scenario import FORMAT, CompiledScenario, StoredScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.scenario.document import validate
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.encoding import unpack
from hordehost_protocol.stored import restored
from hordehost_world.nav import NavMesh


def mesh_hash_in(data: bytes) -> str:
    """Which mesh `compiled_from_bytes` needs."""
    return _read(data).mesh


def rules_for(data: bytes, loaded: Iterable[LoadedRules]) -> LoadedRules | None:
    """Which rules it would pick."""
    return pick_rules(_read(data).rules, loaded)


def compiled_from_bytes(
    data: bytes, mesh: NavMesh, loaded: Iterable[LoadedRules] = ()
) -> CompiledScenario:
    """It imports nothing: any rules that it needs must be among those that are `loaded`."""
    stored = _read(data)
    scenario = validate(Scenario, stored.scenario, {"directors": DIRECTOR_SETTINGS})
    rules = pick_rules(stored.rules, loaded)
    # Checkpoints and clients hold codes, so a later release may only add names at the end.
    levels = [compiled_from_bundle(each, [rules] if rules else []) for each in stored.levels]
    name, generated = stored.level_name, stored.generated
    return CompiledScenario(scenario, mesh, stored.names, rules, data, name, levels, generated)


def compiled_from_bundle(bundle: bytes, loaded: Iterable[LoadedRules] = ()) -> CompiledScenario:
    """The same for what `CompiledScenario.bundle` wrote."""
    data, mesh = unpack(bundle)
    return compiled_from_bytes(data, NavMesh.from_bytes(mesh), loaded)


def _read(data: bytes) -> StoredScenario:
    return restored(StoredScenario, FORMAT.upgrade(unpack(data)))
