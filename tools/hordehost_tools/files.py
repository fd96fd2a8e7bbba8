"""Reports a failure of the file system as the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager

from hordehost_protocol.errors import UserError


@contextmanager
def file_errors(what: object) -> Iterator[None]:
    """The message is `what`, and then the system's reason."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{what}: {error.strerror}") from None
