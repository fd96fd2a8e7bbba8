"""What a compiled scenario knows of its game's rules. `scripting` imports and runs them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from hordehost_director.core.errors import RulesError
from hordehost_director.scenario.document import Fault, Faults
from hordehost_director.scenario.model import Scenario


class RulesId(NamedTuple):
    """All that a store or a recording holds of the rules. It can only pick among loaded ones."""

    name: str
    version: int
    digest: str
    """Of their source."""


class LoadedRules:
    """What any loaded rules declare."""

    id: RulesId
    words: Sequence[str]
    telegraphs: Sequence[str]
    """The damage types and the telegraphs that their events can carry."""
    directors: Collection[str]
    """Those that they decide for."""
    generators: Mapping[str, Callable[..., Any]]
    """Their functions that generate maps."""
    hooks: Collection[str | int]
    """Those that they have, as the keys of `Rules.hooks`."""
    public_messages: Mapping[str, Any]
    """The messages that players may send, with their arguments."""


def check_fit(levels: Sequence[Scenario], rules: LoadedRules | None) -> None:
    """Raises `Faults` unless these rules can play a scenario, given as all its levels."""
    if (levels[0].rules is None) != (rules is None):
        raise Faults([Fault(("rules",), "does not agree with the rules that are loaded")])
    own = [each.name for level in levels for each in level.directors if each.type == "rules"]
    for name in rules.directors if rules else ():
        if name not in own:
            text = f"the rules decide for {name!r}, so add {{type: rules, name: {name}}}"
            raise Faults([Fault(("directors",), text)])


def pick_rules(stored: Sequence[Any] | None, loaded: Iterable[LoadedRules]) -> LoadedRules | None:
    """The rules to go on with a stored room: the same source, or else the same name and version."""
    if stored is None:
        return None
    wanted = RulesId(*stored)
    fitting = [rules for rules in loaded if rules.id[:2] == wanted[:2]]
    if not fitting:
        raise RulesError(
            f"it needs the rules {wanted.name!r:.80}, version {wanted.version!r:.20}, "
            "which are not loaded here"
        )
    return max(fitting, key=lambda rules: rules.id == wanted)
