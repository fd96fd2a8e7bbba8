"""The parts of `bench/run wide`. Each gives `Timing`s for one size of its job."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Timing(NamedTuple):
    what: str
    cpu_s: float
    holds_loop: bool = True
    """It runs on a host's loop in one piece, so every other room waits for it."""


def cpu_s(work: Callable[..., object], *args: object) -> float:
    began_s = time.thread_time()
    work(*args)
    return time.thread_time() - began_s
