"""What the client raises."""

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Refused


class ClientError(UserError):
    """The room cannot be reached, or the client is closed."""


class RefusedError(ClientError):
    """A host refused the client. `code` is for programs; docs/protocol.md lists them."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"{code}: {reason}")
        self.code = code


class SuspendedError(RefusedError):
    """The match was suspended. Keep `save` for `ResumeSave`. It is None for a spectator."""

    def __init__(self, reason: str, save: str | None) -> None:
        super().__init__("suspended", reason)
        self.save = save


def refusal(refused: Refused) -> RefusedError:
    if refused.code == "suspended":
        return SuspendedError(refused.reason, refused.save)
    return RefusedError(refused.code, refused.reason)


class RequestError(UserError):
    """The match refused a request. The client stays connected."""
