"""The short codes of rooms that the lobby opens.

A code's first half is in its room's name, so any host can find the room with no index to keep. The
second half is what lets a player in. It comes from the room's secret, so it moves with the room.
"""

import hmac
import secrets

from hordehost_server.room.peer import Rejection

ALPHABET = "BCDFHJKMNPQRSTVWXYZ34679"
"""No two of these look alike, and without vowels they spell no words."""
HALF = 5
PREFIX = "lobby-"
"""Joining never opens a room whose name starts so."""


def new_room_name() -> str:
    return PREFIX + "".join(secrets.choice(ALPHABET) for _ in range(HALF))


def code_of(room: str, secret: str) -> str | None:
    """As it is shown to players."""
    if not room.startswith(PREFIX):
        return None
    number, base = int.from_bytes(hmac.digest(secret.encode(), b"code", "sha256")), len(ALPHABET)
    key = "".join(ALPHABET[number // base**place % base] for place in range(HALF))
    return f"{room.removeprefix(PREFIX)}-{key}"


def normalize(typed: str) -> str:
    """The code as it is shown. Case, spaces and dashes make no difference."""
    letters = "".join(filter(str.isalnum, typed)).upper()
    if strangers := [letter for letter in letters if letter not in ALPHABET]:
        raise Rejection("unknown_code", f"no code has {strangers[0]!r} in it")
    if (count := len(letters)) != 2 * HALF:
        raise Rejection("unknown_code", f"a code has {2 * HALF} letters and digits, not {count}")
    return f"{letters[:HALF]}-{letters[HALF:]}"


def room_of(typed: str) -> str:
    return PREFIX + normalize(typed)[:HALF]


def require(typed: str, code: str | None) -> None:
    """Refusals are logged, so this one repeats neither."""
    if not hmac.compare_digest(normalize(typed), code or ""):
        raise unknown()


def unknown() -> Rejection:
    return Rejection("unknown_code", "no room has that code")
