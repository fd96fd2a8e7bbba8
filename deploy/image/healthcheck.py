"""Exits with 0 if the host in this container is ready. It is light, since it shares its core."""

import os
import sys
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ssl import CERT_NONE, PROTOCOL_TLS_CLIENT, SSLContext

TIMEOUT_S = 1.0

port = int(os.environ.get("HORDEHOST_PORT") or 7420)
tls = SSLContext(PROTOCOL_TLS_CLIENT)
tls.check_hostname, tls.verify_mode = False, CERT_NONE  # The certificate is for a public name.

for connection in (
    HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S),
    HTTPSConnection("127.0.0.1", port, timeout=TIMEOUT_S, context=tls),
):
    try:
        connection.request("GET", "/readyz")
        response = connection.getresponse()
    except (OSError, HTTPException):
        continue
    print(response.read().decode().strip())
    sys.exit(response.status != 200)
sys.exit(f"nothing answers on port {port}; in a container, set the port with HORDEHOST_PORT")
