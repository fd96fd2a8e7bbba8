"""What the client raises."""

from hordehost_protocol.errors import UserError


class ClientError(UserError):
    """The room cannot be reached, or the client is closed."""


class RefusedError(ClientError):
    """A host refused the client. `code` is for programs; docs/protocol.md lists them."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"{code}: {reason}")
        self.code = code


class RequestError(UserError):
    """The match refused a request. The client stays connected."""
