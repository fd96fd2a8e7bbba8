"""Making kernels of the plain functions that hosts share with clients."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

from hordehost_protocol.movement import blockers, sliding

_F = TypeVar("_F", bound=Callable[..., Any])
_NAMESPACE = {**vars(blockers), **vars(sliding)}


def shared_kernel(function: _F, decorator: Callable[[_F], _F]) -> _F:
    """A kernel made from a function of `sliding` or `blockers`. It calls those of the others."""
    copy = FunctionType(function.__code__, _NAMESPACE)
    copy.__annotations__ = function.__annotations__
    _NAMESPACE[function.__name__] = kernel = decorator(cast(_F, copy))
    return kernel
