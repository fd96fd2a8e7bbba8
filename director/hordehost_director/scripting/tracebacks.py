"""How a fault in a game's rules is reported."""

import traceback

from hordehost_director.core.errors import RulesError
from hordehost_director.scripting.meter import Interruption

FRAMES_SHOWN = 20
_OF_THIS_HOST = (Interruption, MemoryError, OSError, RecursionError)
_OURS = ("hordehost_director.", "hordehost_world.", "importlib")


def report(what: str, error: BaseException) -> RulesError:
    """An error with the traceback of `error`, less the frames that are not the game's concern.

    What a debugger raises in order to quit is no fault of the rules, so it is raised again.
    """
    frames = list(traceback.walk_tb(error.__traceback__))
    if any(frame.f_globals.get("__name__") == "bdb" for frame, _ in frames):
        raise error
    theirs = [
        (frame, line)
        for frame, line in frames
        if not frame.f_globals.get("__name__", "").startswith(_OURS)
    ]
    lines = traceback.StackSummary.extract(theirs[-FRAMES_SHOWN:]).format()
    heading = ["Traceback (most recent call last):\n"] if lines else []
    error.__context__ = None  # It is not shown, and formatting would walk all of its chain.
    *details, last = traceback.format_exception_only(error)
    details.append(last.removeprefix(f"{type(error).__module__}."))
    failure = RulesError("".join([f"{what}:\n", *heading, *lines, *details]).rstrip())
    failure.repeats = not isinstance(error, _OF_THIS_HOST)
    return failure
