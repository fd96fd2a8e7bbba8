"""The addresses that a client is given."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from hordehost_client.errors import ClientError
from hordehost_protocol.messages import ROOM_NAME, CreateRoom, FindRoom, QuickJoin, ResumeSave

Wanted: TypeAlias = str | CreateRoom | FindRoom | QuickJoin | ResumeSave
"""A room's name, or what to ask the lobby for."""


def hosts_and_room(urls: str | Sequence[str]) -> tuple[list[str], str]:
    """Each is a host's address, or a room's that ends in /rooms/NAME. No room gives no name."""
    given = [urls] if isinstance(urls, str) else urls
    if not given:
        raise ClientError("give the address of a host, such as ws://127.0.0.1:7420")
    parts = [url.rstrip("/").partition("/rooms/") for url in given]
    rooms = sorted({room for _, _, room in parts if room})
    if len(rooms) > 1:
        raise ClientError(f"the addresses name different rooms: {', '.join(rooms)}")
    return [host for host, _, _ in parts], "".join(rooms)


def wanted_room(urls: str | Sequence[str], room: Wanted | None) -> Wanted:
    """The room that is asked for, by itself or in an address."""
    _, in_url = hosts_and_room(urls)
    if room is None and not in_url:
        raise ClientError("give a room, or an address that ends in /rooms/NAME")
    if in_url and room not in (None, in_url):
        raise ClientError(f"the address names the room {in_url!r}, but `room` is {room!r}")
    room = in_url if room is None else room
    if isinstance(room, str) and not re.fullmatch(ROOM_NAME, room):
        raise ClientError(f"{room!r} is no room name: use up to 64 letters, digits, - and _")
    return room
