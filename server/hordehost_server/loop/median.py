"""A running estimate of a median, which one outlier moves no more than any other sample."""

import math


def toward(estimate: float, sample: float, step: float) -> float:
    return estimate + math.copysign(step, sample - estimate)
