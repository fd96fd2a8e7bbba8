"""Which room this is, and by what right a host has it."""

from typing import NamedTuple


class RoomIdentity(NamedTuple):
    name: str
    id: str
    """Tells it from earlier rooms of the same name."""
    epoch: int = 1
    host: str = ""
    rewound_epoch: int = 0
    """The last epoch that had to begin from a checkpoint without its journal."""
    secret: str = ""
    """Makes its resume tokens unguessable."""
    save: str | None = None
    """The id of the save that it was opened for."""
    save_tick: int | None = None
    """The tick on which that was suspended."""
