"""A host's settings. This model is the one list of them: flags, variables, keys and docs follow."""

import base64
import hashlib
import ipaddress
import os
import re
import socket
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

from hordehost_protocol.validation import matching
from hordehost_server.config.origins import origin_pattern

DEFAULT_PORT = 7420
CONNECTIONS_PER_ADDRESS = 64
Port = Annotated[int, Field(ge=0, le=65535)]
ListenAddress = Annotated[str, Field(min_length=1)]
"""An empty one, as from an unset shell variable, would mean every address."""

HostName = Annotated[
    str, Field(max_length=64), matching(r"[\w.:-]+", "letters, digits, ., :, - and _")
]
LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"], BeforeValidator(lambda level: str(level).lower())
]

_PLACEHOLDER = re.compile(r"\$[A-Z_]+|\$\{.*\}|\$\(.*\)|\{\{.*\}\}|<.*>|%[A-Z_]+%")


def _credential(length_min: int, secret: SecretStr) -> SecretStr:
    """What people give by mistake is often long enough, and always easy to guess."""
    text = secret.get_secret_value().strip()
    if _PLACEHOLDER.fullmatch(text.strip("'\"")):
        raise ValueError("is a placeholder that nothing has filled in")
    if os.path.isfile(text):  # noqa: PTH113  `Path` raises for a text that is too long for one.
        raise ValueError("is a file's path; give that as the setting whose name ends in _file")
    if "\n" in text and "-----BEGIN" not in text:  # Whoever loads a key says where it belongs.
        raise ValueError("should be one secret on one line")
    if len(text) < length_min:
        raise ValueError(f"should have at least {length_min} characters; try openssl rand -hex 32")
    return SecretStr(text)


Credential = Annotated[SecretStr, AfterValidator(partial(_credential, 16))]
Secret = Annotated[SecretStr, AfterValidator(partial(_credential, 32))]


def _each_long(secrets: SecretStr) -> SecretStr:
    for each in secrets.get_secret_value().split():
        _credential(32, SecretStr(each))
    return secrets


def default_store() -> SecretStr:
    return SecretStr(f"sqlite:///{Path(platformdirs.user_state_dir('hordehost')) / 'store.db'}")


def _public_url(text: str) -> str:
    url = urlsplit(text.replace("{port}", "1"))
    if url.scheme not in ("ws", "wss") or not url.hostname or url.port == 0 or " " in text:
        raise ValueError("should be ws://HOST or wss://HOST, with a port and a path if needed")
    if url.query or url.fragment or "@" in url.netloc:
        raise ValueError("is shown to every player, so it may have no query or password")
    return text


def _network(text: str) -> str:
    if not (network := ipaddress.ip_network(text, strict=False)).prefixlen:
        raise ValueError("would exempt everyone from the limits; name the proxy's own network")
    return str(network)


class HostSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    scenarios: Annotated[list[str], Field(min_length=1)] = ["arena"]
    """Files or built-in names. A room plays the first, unless its opener asks for another."""
    host: ListenAddress = "127.0.0.1"
    """The address to listen on."""
    port: Port = DEFAULT_PORT
    """The players' port. 0 takes any free one."""
    public_url: Annotated[str, AfterValidator(_public_url)] | None = None
    """Where clients reach this host, if not at its own address. `{port}` stands for its port."""
    lane: bool = True
    """Offer native clients datagrams, by UDP on the players' port number."""
    lane_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """The UDP port that clients send to, if it is not the port in their URL."""
    ticket_secret: Secret | None = None
    """Players need a ticket signed with this shared secret, of at least 32 characters."""
    ticket_public_key: Path | None = None
    """Players need a ticket signed by the holder of one of the public keys in this PEM file."""
    open: bool = False
    """Let anyone join without a ticket, even from other machines."""
    tls_cert: Path | None = None
    """A PEM certificate chain, which makes the players' port speak TLS."""
    tls_key: Path | None = None
    """Its private key, unless the same file has it."""
    allow_origin: list[Annotated[str, AfterValidator(origin_pattern)]] = []
    """Sites whose pages may connect, such as https://game.example. `*` is a wildcard."""
    trusted_proxy: list[Annotated[str, AfterValidator(_network)]] = []
    """Addresses or networks whose X-Forwarded-For header is believed."""
    proxy_secret: Secret | None = None
    """Adds a seal to `public_url`, by which a proxy knows that its last part names a host."""
    max_connections_per_address: Annotated[int, Field(ge=1)] = CONNECTIONS_PER_ADDRESS
    """For each process. An address's other limits grow with it. Loopback is exempt."""
    viewer: bool = True
    """Serve the viewer's pages on the players' port."""
    admin_host: ListenAddress = "127.0.0.1"
    """The address that the admin API listens on."""
    admin_port: Port = 0
    """The admin API's port. Default: any free one; `hordehost rooms` finds it in the store."""
    admin_token: Credential | None = None
    """A credential for the admin API, beside the one that the host makes for itself."""
    metrics_token: Credential | None = None
    """A credential for `/metrics` alone."""
    store: SecretStr = Field(default_factory=default_store)
    """sqlite:///PATH, redis://... or rediss://... Default: a file in the user's state folder."""
    trust_store: bool = False
    """Do not check that Redis keeps what it acknowledges."""
    name: HostName | None = None
    """What admins and clients call this host. Default: the machine's name and the port."""
    workers: Annotated[int, Field(ge=1, le=256)] = 1
    """How many processes host rooms. With more than one, `port` redirects to them."""
    max_rooms: Annotated[int, Field(ge=1)] = 400
    """The most rooms in one process."""
    max_late: Annotated[float, Field(ge=0, le=1)] = 0.01
    """The share of ticks that may be late, or nearly, before a busy process opens no more rooms."""
    max_load: Annotated[float, Field(gt=0, le=1)] = 0.85
    """The share of a core above which a process takes no rooms, even from one that is stopping."""
    lease: Annotated[float, Field(ge=0.5, le=60)] = 0.5
    """Seconds without a sign of life after which another host's rooms are taken over."""
    parked_timeout: Annotated[float, Field(gt=0)] = 300.0
    """Seconds for which a room that was taken over waits for its first player."""
    drain_timeout: Annotated[float, Field(ge=0)] = 20.0
    """Seconds that hand-offs may take after SIGTERM. The remaining rooms are then parked."""
    record: Path | None = None
    """A folder in which to keep a recording of every room."""
    watch: bool = False
    """Load a scenario again when one of its files is edited. Rooms that are open keep theirs."""
    webhook_url: SecretStr | None = None
    """Where results and dispatches are posted."""
    webhook_secret: SecretStr | None = None
    """What signs them: whsec_ and base64. Several, with spaces between, sign side by side."""
    save_secret: Annotated[Secret, AfterValidator(_each_long)] | None = None
    """Seals the saves that leave the store. Of several, with spaces between, the first seals."""
    agones_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """The Agones sidecar's port. Agones gives it, as AGONES_SDK_HTTP_PORT."""
    log_level: LogLevel = "info"
    """One of debug, info, warning and error, in either case."""

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)

    @property
    def is_public(self) -> bool:
        """Whether other machines can reach the players' port, directly or through a proxy."""
        advertised = urlsplit(self.url(1)).hostname or ""
        return bool(self.trusted_proxy) or not (self.is_loopback and _is_loopback(advertised))

    def name_at(self, port: int) -> str:
        return self.name or f"{socket.gethostname()}:{port}"

    def url(self, port: int) -> str:
        if self.public_url:
            return self.sealed(self.public_url.replace("{port}", str(port)).rstrip("/"))
        return f"{'wss' if self.tls_cert else 'ws'}://{reachable(self.host)}:{port}"

    def sealed(self, url: str) -> str:
        """As nginx's `secure_link` checks it, which knows only MD5. The secret comes last."""
        if not self.proxy_secret:
            return url
        text = f"{url.rpartition('/')[2]} {self.proxy_secret.get_secret_value()}"
        seal = base64.urlsafe_b64encode(hashlib.md5(text.encode()).digest())
        return f"{url}~{seal.decode().rstrip('=')}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def reachable(address: str) -> str:
    """A listening address as the host part of a URL."""
    if address in ("0.0.0.0", "::", ""):
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address
