"""The asyncio client. docs/python-client.md is its manual."""

from hordehost_client.client import Client
from hordehost_client.errors import ClientError, RefusedError, RequestError
from hordehost_protocol.sync import Report, Shown, View

__all__ = ["Client", "ClientError", "RefusedError", "Report", "RequestError", "Shown", "View"]
