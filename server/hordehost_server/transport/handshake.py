"""Starts picows on a socket that is already accepted. Only this file uses its private API.

`picows.ws_create_server` does not say who is calling until after TLS and the HTTP request, which is
too late to limit an address. This builds what that function builds for each socket, so
pyproject.toml caps picows at the version that it was checked against.
"""

import asyncio
from collections.abc import Callable
from typing import Any

import picows.picows
from picows import WSAutoPingStrategy, WSUpgradeRequest, WSUpgradeResponseWithListener

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX
from hordehost_server.telemetry.logs import SILENT

HANDSHAKE_S = 5.0
"""For TLS, and again for the HTTP request."""
FRAME_BYTES_MAX = 4 * CLIENT_MESSAGE_BYTES_MAX
"""Up to here an oversized message is read and refused by name. Beyond, the socket just closes."""


def new_protocol(
    answer: Callable[[WSUpgradeRequest], WSUpgradeResponseWithListener],
) -> asyncio.BaseProtocol:
    def on_request(request: WSUpgradeRequest) -> WSUpgradeResponseWithListener:
        _keep_token(request, "Connection", "upgrade")
        _keep_token(request, "Upgrade", "websocket")
        return answer(request)

    protocol: asyncio.BaseProtocol = picows.picows.WSProtocol(  # type: ignore[attr-defined]
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=on_request,
        logger=SILENT,
        disconnect_on_exception=True,
        websocket_handshake_timeout=HANDSHAKE_S,
        enable_auto_ping=False,
        auto_ping_idle_timeout=0,
        auto_ping_reply_timeout=0,
        auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=False,  # Pings count against a client's rate limit.
        max_frame_size=FRAME_BYTES_MAX,
        extra_headers=None,
        read_buffer_init_size=4096,
    )
    return protocol


def _keep_token(request: WSUpgradeRequest, header: str, token: str) -> None:
    """RFC 6455 allows a list, such as `keep-alive, Upgrade`, where picows wants the one word."""
    listed = ",".join(request.headers.getall(header, [])).lower().split(",")
    if token in map(str.strip, listed):
        request.headers[header] = token


async def wait_disconnected(protocol: Any) -> None:
    if protocol.transport:
        await protocol.transport.wait_disconnected()
