"""How a fault in a game's rules is reported."""

import traceback

from hordehost_protocol.errors import UserError

FRAMES_SHOWN = 20
_OURS = ("hordehost_director.", "hordehost_world.", "importlib")


class RulesError(UserError):
    """The rules could not be loaded, or they failed. A match in which they failed is void."""


def report(what: str, error: BaseException) -> RulesError:
    """An error with the traceback of `error`, less the frames that are not the game's concern."""
    theirs = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(_OURS)
    ]
    lines = traceback.StackSummary.extract(theirs[-FRAMES_SHOWN:]).format()
    heading = ["Traceback (most recent call last):\n"] if lines else []
    error.__context__ = None  # It is not shown, and formatting would walk all of its chain.
    *details, last = traceback.format_exception_only(error)
    details.append(last.removeprefix(f"{type(error).__module__}."))
    return RulesError("".join([f"{what}:\n", *heading, *lines, *details]).rstrip())
