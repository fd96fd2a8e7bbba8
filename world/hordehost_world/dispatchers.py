"""numba's dispatchers, changed so that only the kernels that Python calls become machine code.

Left alone, numba optimises and assembles every kernel together with all that it calls, and again at
each level above, which takes several times as long. This leans on numba's internals, so
pyproject.toml allows only the release that it was tested with.
"""

import inspect
from functools import cached_property
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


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


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Pass an `int` or a `float` argument as 64 bits, whatever the caller holds.

        Otherwise it is compiled again for each literal and each width of its arguments, and the
        copies round differently.
        """
        annotations = [p.annotation for p in inspect.signature(self.py_func).parameters.values()]
        return super().get_call_template(tuple(map(_widen, annotations, args)), keywords)

    def add_overload(self, result: Any) -> None:
        # numba knows a function by its entry point, and this one has none.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


def _widen(annotation: object, given: Any) -> Any:
    if annotation is float and isinstance(given, numba.types.Integer | numba.types.Float):
        return numba.float64
    if annotation is int and isinstance(given, numba.types.Integer):
        return numba.int64
    return numba.types.unliteral(given) if annotation is bool else given


class Entry(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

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
