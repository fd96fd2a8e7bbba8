"""Ways between places that the ground does not join."""

from typing import Any, Literal, NamedTuple, get_args

Point = tuple[float, float, float]
LinkKind = Literal["jump", "drop", "ladder", "climb"]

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
    via: tuple[Point, Point] | None = None
    """The two corners of its path, from `start` to `end`. Without them, its kind shapes that."""
    ledge: int = 0
    """Links side by side share a number above 0, and a body takes whichever of them is near."""

    def as_stored(self) -> dict[str, Any]:
        """A link that has neither of the last two fields gives the same hash in every release."""
        return {k: v for k, v in self._asdict().items() if v or k not in ("via", "ledge")}
