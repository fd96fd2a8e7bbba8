"""The one brain of all bots: teammates in a match, and those of `sim`, `balance` and `bots`.

A tick is four kernels: `perception`, `tasks`, `steering` and `aiming`. They share only records.
None calls a kernel in another of these files, since numba would not notice an edit to it.
"""
