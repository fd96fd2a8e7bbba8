"""The name under which a room is kept once a newer one has taken its own."""

_SEPARATOR = "~"
"""No client can ask for a name that has it."""


def aside(name: str, room_id: str = "") -> str:
    return f"{name}{_SEPARATOR}{room_id}"


def is_aside(name: str) -> bool:
    return _SEPARATOR in name


def original(name: str) -> str:
    """As its players know it."""
    return name.partition(_SEPARATOR)[0]
