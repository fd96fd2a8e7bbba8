"""Fetches a navmesh from a host."""

import hashlib
import ssl
import urllib.request
from collections.abc import Mapping

from hordehost_client.errors import ClientError


def download_mesh(
    host_url: str, wanted: str, tls: ssl.SSLContext | None, headers: Mapping[str, str]
) -> bytes:
    """By its hash. It blocks."""
    url = f"http{host_url.removeprefix('ws')}/meshes/{wanted}"
    request = urllib.request.Request(url)
    for name, value in headers.items():  # They may hold a credential, so no redirect gets them.
        request.add_unredirected_header(name, value)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    try:
        with opener.open(request, timeout=30) as response:
            data = bytes(response.read())
    except OSError as error:
        raise ClientError(f"cannot fetch {url}: {error}") from None
    if hashlib.sha256(data).hexdigest() != wanted:
        raise ClientError(f"{url} did not give the mesh with that hash")
    return data
