"""The short codes of rooms that the lobby opens."""

import secrets

from hordehost_server.room.peer import Refusal

ALPHABET = "BCDFHJKMNPQRSTVWXYZ34679"
"""No two of these look alike, and without vowels they spell no words."""
LENGTH = 8
PREFIX = "lobby-"
"""Joining never opens a room whose name starts so."""


def new_room_name() -> str:
    return PREFIX + "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))


def code_of(room: str) -> str | None:
    """As it is shown to players."""
    letters = room.removeprefix(PREFIX)
    return f"{letters[:4]}-{letters[4:]}" if room.startswith(PREFIX) else None


def room_of(typed: str) -> str:
    """Case, spaces and dashes make no difference."""
    letters = "".join(filter(str.isalnum, typed)).upper()
    if strangers := [letter for letter in letters if letter not in ALPHABET]:
        raise Refusal("unknown_code", f"no code has {strangers[0]!r} in it")
    if len(letters) != LENGTH:
        raise Refusal("unknown_code", f"a code has {LENGTH} letters and digits, not {len(letters)}")
    return PREFIX + letters
