"""Batches, whose rows read like records but which LLVM can step several at a time.

A batch holds `LANES` rows column by column. A loop over its lanes is vectorised if it has no
branches and touches nothing else. That changes no bit of the result, and a chain of square roots
and divisions runs three times as fast.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from hordehost_world.jit import Record

LANES = 64
_CELL_BYTES = 4
_CELL = ir.IntType(8 * _CELL_BYTES)

Batch: TypeAlias = Any


def columns(fields: list[tuple[str, str]]) -> np.dtype[Any]:
    """The layout of a batch whose rows have these fields, all of four bytes."""
    column_bytes = LANES * _CELL_BYTES
    return np.dtype(
        {
            "names": [name for name, _ in fields],
            "formats": [kind for _, kind in fields],
            "offsets": [column * column_bytes for column in range(len(fields))],
            "itemsize": len(fields) * column_bytes,
        }
    )


@intrinsic  # type: ignore[untyped-decorator]
def _on_the_stack(_: Any, layout: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        with builder.goto_entry_block():
            cells = builder.alloca(_CELL, layout.dtype.size // _CELL_BYTES)
            cells.align = 16
        return builder.bitcast(cells, context.get_value_type(layout.dtype))

    return layout.dtype(layout), build


@intrinsic  # type: ignore[untyped-decorator]
def _row_of(_: Any, batch: Any, index: Any) -> Any:
    """To numba a record is a pointer. A batch points at its row 0, and row n is n cells on."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.bitcast(args[0], _CELL.as_pointer())
        return builder.bitcast(builder.gep(first, [args[1]], inbounds=True), args[0].type)

    return batch(batch, numba.intp), build


def _as_array(layout: np.dtype[Any]) -> Batch:
    return np.ndarray(LANES, layout, bytearray(2 * layout.itemsize), strides=_CELL_BYTES)


new_batch: Callable[[np.dtype[Any]], Batch]
"""For a kernel, until it returns. Its cells start with any value."""
lane: Callable[[Batch, int], Record]
"""A batch's row, to read and write like a record. The index is not checked."""
new_batch, lane = (
    (_as_array, np.ndarray.__getitem__) if numba.config.DISABLE_JIT else (_on_the_stack, _row_of)
)
