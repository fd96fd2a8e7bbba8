"""The asyncio client. docs/python-client.md is its manual."""

from hordehost_client.client import Client
from hordehost_client.errors import ClientError, RefusedError, RequestError, SuspendedError
from hordehost_client.lobby import list_rooms
from hordehost_client.pilot import Pilot
from hordehost_protocol.messages import CreateRoom, FindRoom, QuickJoin, ResumeSave
from hordehost_protocol.replication.sync import Report
from hordehost_protocol.wire.shown import Shown, View

__all__ = [
    "Client",
    "ClientError",
    "CreateRoom",
    "FindRoom",
    "Pilot",
    "QuickJoin",
    "RefusedError",
    "Report",
    "RequestError",
    "ResumeSave",
    "Shown",
    "SuspendedError",
    "View",
    "list_rooms",
]
