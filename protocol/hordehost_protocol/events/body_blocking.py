"""What clients need to predict solid players."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS


@EVENTS.add(28)
class OnLinksChanged(NamedTuple):
    """With `players.solid`: all the enemies that are on a link now, and so block nobody."""

    ids: list[int]
