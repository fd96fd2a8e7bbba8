"""Batches, whose rows read like records but which LLVM can step several at a time.

A batch holds `BATCH_SIZE` rows column by column. A loop over its rows is vectorised if it has no
branches and touches nothing else. That changes no bit of the result, and a chain of square roots
and divisions runs three times as fast. In the fallback, a batch is an ordinary array of records.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hordehost_world.jit.backend import BACKEND

BATCH_SIZE: int = BACKEND.BATCH_SIZE
batch_layout: Callable[[list[tuple[str, str]]], np.dtype[Any]] = BACKEND.batch_layout
"""The layout of a batch whose rows have these fields, all of four bytes."""
new_batch: Callable[[np.dtype[Any]], Any] = BACKEND.new_batch
"""For a kernel, until it returns. Its cells start with any value."""
batch_row: Callable[[Any, int], Any] = BACKEND.batch_row
"""A batch's row, to read and write like a record. The index is not checked, and the row does not
keep its batch alive."""
