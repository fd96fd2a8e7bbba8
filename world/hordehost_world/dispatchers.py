"""numba's dispatchers, changed so that only the kernels that Python calls become machine code.

Left alone, numba optimises and assembles every kernel together with all that it calls, and again at
each level above, which takes several times as long. This leans on numba's internals, so
pyproject.toml allows only the release that it was tested with.
"""

import inspect
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from hordehost_world.turns import turn


class _Unassembled(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, _Unassembled(target.codegen(), "callee"), *rest)
        self.state.flags.no_compile = True


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """An entry and all that it calls.

    A call would copy every word of every array in a tuple to the stack. Once LLVM knows that it
    sees all callers, it passes only those that are used.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _EntryCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        library = _Whole(target.codegen(), "entry")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Pass an `int` or a `float` argument as 64 bits, whatever the caller holds.

        Otherwise it is compiled again for each literal and each width of its arguments, and the
        copies round differently.
        """
        return super().get_call_template(widened(self.py_func, args), keywords)

    def add_overload(self, result: Any) -> None:
        # numba knows a function by its entry point, and this one has none.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


def widened(function: Any, types: Iterable[Any]) -> tuple[Any, ...]:
    """The types of a function's arguments, with 64 bits for each `int` and `float`."""
    annotations = [each.annotation for each in inspect.signature(function).parameters.values()]
    return tuple(map(_widen, annotations, types))


def _widen(annotation: object, given: Any) -> Any:
    if annotation is float and isinstance(given, numba.types.Integer | numba.types.Float):
        return numba.float64
    if annotation is int and isinstance(given, numba.types.Integer):
        return numba.int64
    return numba.types.unliteral(given) if annotation is bool else given


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """numba's own would have each process compile a missing kernel, and race to index it."""

    def __init__(self, function: Any, held: ExitStack) -> None:
        super().__init__(function)
        self._held, self._lock = held, Path(self.cache_path, f"{function.__name__}.lock")

    def load_overload(self, signature: Any, context: Any) -> Any:
        if found := super().load_overload(signature, context):
            return found
        self._held.enter_context(turn(self._lock))
        return super().load_overload(signature, context)


class Entry(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_EntryCompiler)

    @cached_property
    def _held(self) -> ExitStack:
        """This process's turn, from missing the kernel in the cache until it is saved there."""
        return ExitStack()

    def enable_caching(self) -> None:
        self._cache = _SharedCache(self.py_func, self._held)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, self._held:
            return super().compile(signature)

    @cached_property
    def _callee(self) -> _Callee:
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        return _Callee(self.py_func, targetoptions=options, pipeline_class=_CalleeCompiler)

    @property
    def is_compiled(self) -> bool:
        """For Python, or for another kernel."""
        return bool(self.overloads or self._callee.overloads)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_
