"""The fast backend, and the only module that uses numba's and llvmlite's internals.

Left alone, numba optimises and assembles every kernel together with all that it calls, and again at
each level above, which takes several times as long. Here only the kernels that Python calls become
machine code.
"""

import inspect
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import Linkage
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from hordehost_world.jit.cache import BUILD_FOLDER, numba_settings
from hordehost_world.jit.locks import lock

CACHE_FOLDER = BUILD_FOLDER / "internals"
BATCH_SIZE = 64
_CELL_BYTES = 4
_CELL = ir.IntType(8 * _CELL_BYTES)
_WIDE = {float: numba.float64, int: numba.int64, bool: numba.boolean}


def compile_kernel(function: Any, allocates: bool, **options: Any) -> Any:
    options |= {"nopython": True, "no_cfunc_wrapper": True, "_nrt": allocates}
    kernel = EntryDispatcher(function, options)
    with numba_settings(CACHE_LOCATOR_CLASSES=f"{__name__}.{_CacheLocator.__name__}"):
        kernel.enable_caching()
    return kernel


def is_compiled(kernel: Any) -> bool:
    """For Python, or for another kernel."""
    return bool(kernel.overloads or kernel.callee.overloads)


def unchecked(kernel: Any) -> Any:
    entry_point = None

    def call(*args: Any) -> Any:
        nonlocal entry_point
        if entry_point is None:
            entry_point = kernel.compile(_widened(kernel, map(numba.typeof, args)))
        return entry_point(*args)

    return call


def _widened(function: Any, types: Iterable[Any]) -> tuple[Any, ...]:
    """The types of a function's arguments, with 64 bits for each `int` and `float`."""
    annotations = [each.annotation for each in inspect.signature(function).parameters.values()]
    return tuple(map(_WIDE.get, annotations, types))


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, _CalleeLibrary(target.codegen(), "callee"), *rest)
        self.state.flags.no_compile = True


class _CalleeDispatcher(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Pass an `int` or a `float` argument as 64 bits, whatever the caller holds.

        Otherwise it is compiled again for each literal and each width of its arguments, and the
        copies round differently.
        """
        return super().get_call_template(_widened(self.py_func, args), keywords)

    def add_overload(self, result: Any) -> None:
        # numba knows a function by its entry point, and this one has none.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    """An entry and all that it calls.

    A call would copy every word of every array in a tuple to the stack. Once LLVM knows that it
    sees all callers, it passes only those that are used. Such a copy must be private: an internal
    one keeps its symbol, and code compiled later would call it with all the words.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.private
        # Pairing x with z saves the crowd 4%. The tests compare its bits with the fallback's.
        with numba_settings(SLP_VECTORIZE=1):
            super()._optimize_final_module()


class _EntryCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        library = _EntryLibrary(target.codegen(), "entry")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class EntryDispatcher(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_EntryCompiler)
        self._held = ExitStack()
        """The kernel's file lock, from missing it in the cache until it is saved there."""

    def enable_caching(self) -> None:
        self._cache = _LockingCache(self.py_func, self._held)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, self._held:
            return super().compile(signature)

    @cached_property
    def callee(self) -> _CalleeDispatcher:
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        return _CalleeDispatcher(self.py_func, {}, options, pipeline_class=_CalleeCompiler)

    @property
    def _numba_type_(self) -> Any:
        return self.callee._numba_type_


class _LockingCache(FunctionCache):  # type: ignore[misc]
    """numba's own would have each process compile a missing kernel, and race to index it."""

    def __init__(self, function: Any, held: ExitStack) -> None:
        super().__init__(function)
        self._held, self._lock = held, Path(self.cache_path, f"{function.__name__}.lock")

    def load_overload(self, signature: Any, context: Any) -> Any:
        if found := super().load_overload(signature, context):
            return found
        lock(self._lock, self._held)
        return super().load_overload(signature, context)


class _CacheLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Tells numba to keep a kernel in `CACHE_FOLDER`, under its module's name."""

    def __init__(self, function: Any, file: str) -> None:
        self._py_file, self._lineno = file, function.__code__.co_firstlineno
        self._cache_path = str(CACHE_FOLDER / function.__module__)

    def ensure_cache_path(self) -> None:
        """numba would insist on writing there, but an image's compiled cache is read-only."""
        Path(self._cache_path).mkdir(parents=True, exist_ok=True)

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_CacheLocator":
        return cls(function, file)


def batch_layout(fields: list[tuple[str, str]]) -> np.dtype[Any]:
    names, formats = zip(*fields, strict=True)
    *offsets, size = (column * BATCH_SIZE * _CELL_BYTES for column in range(len(fields) + 1))
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


@intrinsic  # type: ignore[untyped-decorator]
def new_batch(_: Any, layout: Any) -> Any:
    """On the stack."""

    def build(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        with builder.goto_entry_block():
            cells = builder.alloca(_CELL, layout.dtype.size // _CELL_BYTES)
            cells.align = 16
        return builder.bitcast(cells, context.get_value_type(layout.dtype))

    return layout.dtype(layout), build


@intrinsic  # type: ignore[untyped-decorator]
def batch_row(_: Any, batch: Any, index: Any) -> Any:
    """To numba a record is a pointer. A batch points at its row 0, and row n is n cells on."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.bitcast(args[0], _CELL.as_pointer())
        return builder.bitcast(builder.gep(first, [args[1]], inbounds=True), args[0].type)

    return batch(batch, numba.intp), build
