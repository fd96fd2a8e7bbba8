"""A scenario's kinds, with the fields that they take from built-in ones and from their `base`."""

from collections.abc import Mapping
from typing import Any

from hordehost_director.scenario.bundled import builtin_kinds
from hordehost_director.scenario.document import Fault
from hordehost_director.scenario.vocabulary import as_mapping

_REPLACEABLE = ("pinner", "puller", "carrier")
"""A scenario's own kind of one of these names may be older than they are, so it takes nothing."""


def complete_kinds(own: dict[Any, Any], faults: list[Fault]) -> dict[Any, Any]:
    """With the built-in ones. A `base` that is not defined is left for validation to find."""
    builtin = builtin_kinds()

    def completed(name: Any, derived: tuple[Any, ...]) -> Any:
        changes = own.get(name)
        base = as_mapping(changes).get("base")
        if not isinstance(base, str) or (base not in own and base not in builtin):
            is_own = name in _REPLACEABLE and name in own
            return _merged(None if is_own else builtin.get(name), changes)
        if base in derived or (base == name and base not in builtin):
            if base == (*derived, name)[0]:
                faults.append(Fault(("kinds", name, "base"), f"{base!r} is based on this kind"))
            return changes
        if base == name:
            return _merged(builtin[name], changes)
        return _merged(as_mapping(completed(base, (*derived, name))) | {"about": None}, changes)

    first = (name for name in builtin if name not in _REPLACEABLE)
    return {name: completed(name, ()) for name in dict.fromkeys([*first, *own, *_REPLACEABLE])}


def _merged(base: Any, changes: Any) -> Any:
    if changes is None:
        return base or {}
    if not (isinstance(base, Mapping) and isinstance(changes, dict)):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}
