"""The container in which rules keep what they remember."""

from typing import Any

from hordehost_director.scripting.values import Keeper

STATE_BYTES_MAX = 64 * 1024
"""As JSON. It is copied in each tick that uses it, so this bounds what it can cost."""


class Container:
    """Every tick begins from the saved form, so a restore can never change what rules see.

    And a state that cannot be saved fails the tick that made it so, before that is committed.
    """

    def __init__(self, keeper: Keeper[Any], saved: bytes) -> None:
        self._keeper, self.saved = keeper, saved
        self._value = keeper.restore(saved)
        self.touched = False

    def touch(self) -> Any:
        self.touched = True
        return self._value

    def roll_back(self) -> None:
        if self.touched:
            self._value, self.touched = self._keeper.restore(self.saved), False

    def settle(self) -> None:
        """Call it at the end of a tick or a message that `touched` it."""
        saved = self._keeper.save(self._value)
        if len(saved) > STATE_BYTES_MAX:
            raise ValueError(f"the state may take {STATE_BYTES_MAX:,} bytes, not {len(saved):,}")
        copy = self._keeper.restore(saved)
        if saved != self.saved and copy != self._value:
            raise ValueError(
                "the state is not the same once it is saved and restored; "
                "look for a NaN, a value that is not of its annotated type, or a dataclass "
                "with eq=False, init=False or a __post_init__ that changes a field"
            )
        self._value, self.saved, self.touched = copy, saved, False
