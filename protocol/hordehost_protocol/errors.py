"""Errors that are a user's to fix."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input. The message names the cause, so tools print it without a traceback."""


class DecodeError(UserError):
    """A message that breaks the protocol."""


@contextmanager
def file_errors(what: object) -> Iterator[None]:
    """Report a failure of the file system as `what`, and then the system's reason."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{what}: {error.strerror}") from None


def choices(wrong: object, allowed: Iterable[str]) -> str:
    """The end of a message about a wrong name: the likeliest fix and the allowed values."""
    names = sorted(allowed)
    if not names:
        return "there are none to choose from"
    close = difflib.get_close_matches(str(wrong)[:100], names, n=1)
    hint = f"did you mean {close[0]!r}? C" if close else "c"
    return f"{hint}hoose from {', '.join(names)}"
