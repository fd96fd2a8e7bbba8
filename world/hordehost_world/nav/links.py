"""Ways between places that the ground does not join."""

from typing import Literal, NamedTuple, get_args

Point = tuple[float, float, float]
LinkKind = Literal["jump", "drop", "ladder"]

LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)
LINKS_MAX = 100_000


class OffMeshLink(NamedTuple):
    """An off-mesh link, with its ends where the author put them, in metres."""

    start: Point
    end: Point
    two_way: bool = True
    kind: LinkKind = "jump"
    radius: float = 1.0
    """How far from the mesh, seen from above, an end may lie and still attach to it."""
