"""Making kernels of the plain functions that hosts share with clients."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

from hordehost_protocol.movement import sliding

_F = TypeVar("_F", bound=Callable[..., Any])
_NAMESPACE = dict(vars(sliding))


def shared_kernel(function: _F, decorator: Callable[[_F], _F]) -> _F:
    """A kernel made from a function of `sliding`. It calls the kernels made from the others."""
    copy = FunctionType(function.__code__, _NAMESPACE)
    copy.__annotations__ = function.__annotations__
    _NAMESPACE[function.__name__] = kernel = decorator(cast(_F, copy))
    return kernel
