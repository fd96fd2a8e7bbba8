"""The base of every error that is a user's to fix."""


class UserError(Exception):
    """Bad input. The message names the cause, so tools print it without a traceback."""
