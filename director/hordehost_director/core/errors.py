"""The errors of a request and of a game's rules."""

from hordehost_protocol.errors import UserError


class Refusal(UserError):
    """A request that is not carried out. It must be raised before anything has changed."""


class RulesError(UserError):
    """The rules could not be loaded, or they failed. A match that raises it is void."""

    repeats = False
    """Whether every host would fail at the same point."""
