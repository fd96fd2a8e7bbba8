"""The state that rules keep, and its saved form."""

from typing import Any

from hordehost_director.scripting.values import TypedCodec
from hordehost_protocol.stored import Persistent, Saved

STATE_BYTES_MAX = 64 * 1024
"""As JSON. It is copied in each tick that uses it, so this bounds what it can cost."""


class SavedState(Persistent):
    """Every tick begins from the saved form, so a restore can never change what rules see.

    And a state that cannot be saved fails the tick that made it so, before that is committed.
    """

    saved: Saved[bytes]

    def __init__(self, codec: TypedCodec[Any], saved: bytes) -> None:
        self._codec, self.saved = codec, saved
        self._value = codec.restore(saved)
        self.touched = False

    def touch(self) -> Any:
        self.touched = True
        return self._value

    def roll_back(self) -> None:
        if self.touched:
            self._value, self.touched = self._codec.restore(self.saved), False

    def commit(self) -> None:
        """Call it at the end of a tick or a message that `touched` it."""
        saved = self._codec.save(self._value)
        if len(saved) > STATE_BYTES_MAX:
            raise ValueError(f"the state may take {STATE_BYTES_MAX:,} bytes, not {len(saved):,}")
        copy = self._codec.restore(saved)
        if saved != self.saved and copy != self._value:
            raise ValueError(
                "the state is not the same once it is saved and restored; "
                "look for a NaN, a value that is not of its annotated type, or a dataclass "
                "with eq=False, init=False or a __post_init__ that changes a field"
            )
        self._value, self.saved, self.touched = copy, saved, False
