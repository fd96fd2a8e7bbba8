"""A priority queue of the numbers below its array's length, for searches that do not allocate.

The caller keeps the count of entries. An entry's `key` and `node` are those of a place in the heap;
its `place` is one more than where the node of that number is, or 0 if it is not queued.
"""

import numpy as np

from hordehost_world.jit import Array, inline_kernel, kernel

HEAP_ENTRY = np.dtype([("key", "f8"), ("node", "i4"), ("place", "i4")])


@inline_kernel
def _put(heap: Array, place: int, node: int, key: float) -> None:
    heap[place]["key"] = key
    heap[place]["node"] = node
    heap[node]["place"] = place + 1


@kernel
def push(heap: Array, count: int, node: int, key: float) -> int:
    """Queue a node, or lower its key. Returns the new count."""
    place = heap[node]["place"] - 1
    if place < 0:
        place, count = count, count + 1
    while place > 0:
        parent = (place - 1) >> 1
        if heap[parent]["key"] <= key:
            break
        _put(heap, place, heap[parent]["node"], heap[parent]["key"])
        place = parent
    _put(heap, place, node, key)
    return count


@kernel
def pop(heap: Array, count: int) -> tuple[int, int]:
    """Remove the node with the lowest key. Returns it and the new count."""
    first, count = heap[0]["node"], count - 1
    node, key = heap[count]["node"], heap[count]["key"]
    place, child = 0, 1
    while child < count:
        child += child + 1 < count and heap[child + 1]["key"] < heap[child]["key"]
        if key <= heap[child]["key"]:
            break
        _put(heap, place, heap[child]["node"], heap[child]["key"])
        place, child = child, 2 * child + 1
    _put(heap, place, node, key)
    heap[first]["place"] = 0
    return first, count
