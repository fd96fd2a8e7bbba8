"""A host's settings. This model is the one list of them: flags, variables, keys and docs follow."""

import ipaddress
import socket
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr

from hordehost_server.net.origins import origin_pattern

DEFAULT_PORT = 7420
Port = Annotated[int, Field(ge=0, le=65535)]
Credential = Annotated[SecretStr, Field(min_length=16)]


def default_store() -> SecretStr:
    return SecretStr(f"sqlite:///{Path(platformdirs.user_state_dir('hordehost')) / 'store.db'}")


def _public_url(text: str) -> str:
    url = urlsplit(text.replace("{port}", "1"))
    if url.scheme not in ("ws", "wss") or not url.hostname or url.port == 0 or " " in text:
        raise ValueError("should be ws://HOST or wss://HOST, with a port and a path if needed")
    if url.query or url.fragment or url.username:
        raise ValueError("is shown to every player, so it may have no query or password")
    return text


def _network(text: str) -> str:
    return str(ipaddress.ip_network(text, strict=False))


class HostSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    scenarios: Annotated[list[str], Field(min_length=1)] = ["arena"]
    """Files or built-in names. A room plays the first, unless its opener asks for another."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Port = DEFAULT_PORT
    """The players' port. 0 takes any free one."""
    public_url: Annotated[str, AfterValidator(_public_url)] | None = None
    """Where clients reach this host, if not at its own address. `{port}` stands for its port."""
    ticket_secret: Annotated[SecretStr, Field(min_length=32)] | None = None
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
    max_connections_per_address: Annotated[int, Field(ge=1)] = 64
    """For each process. Loopback is exempt."""
    viewer: bool = True
    """Serve the viewer's pages on the players' port."""
    admin_host: str = "127.0.0.1"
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
    name: Annotated[str, Field(pattern=r"^[\w.:-]{1,64}$")] | None = None
    """What admins and clients call this host. Default: the machine's name and the port."""
    workers: Annotated[int, Field(ge=1, le=256)] = 1
    """How many processes host rooms. With more than one, `port` redirects to them."""
    max_rooms: Annotated[int, Field(ge=1)] = 400
    """The most rooms in one process."""
    max_load: Annotated[float, Field(gt=0, le=1)] = 0.85
    """The share of a core above which a process takes no new rooms."""
    lease: Annotated[float, Field(ge=0.5, le=60)] = 0.5
    """Seconds without a sign of life after which another host's rooms are taken over."""
    parked_timeout: Annotated[float, Field(gt=0)] = 300.0
    """Seconds for which a room that was taken over waits for its first player."""
    drain_timeout: Annotated[float, Field(ge=0)] = 20.0
    """Seconds that hand-offs may take after SIGTERM. The remaining rooms are then parked."""
    record: Path | None = None
    """A folder in which to keep every room's commands."""
    watch: bool = False
    """Load a scenario again when one of its files is edited. Rooms that are open keep theirs."""
    webhook_url: SecretStr | None = None
    """Where results and dispatches are posted."""
    webhook_secret: SecretStr | None = None
    """What signs them: whsec_ and base64. Several, with spaces between, sign side by side."""
    agones_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """The Agones sidecar's port. Agones gives it, as AGONES_SDK_HTTP_PORT."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """One of debug, info, warning and error."""

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)

    @property
    def is_public(self) -> bool:
        """Whether other machines can reach the players' port, directly or through a proxy."""
        advertised = urlsplit(self.url(1)).hostname or ""
        return not (self.is_loopback and _is_loopback(advertised))

    def name_at(self, port: int) -> str:
        return self.name or f"{socket.gethostname()}:{port}"

    def url(self, port: int) -> str:
        if self.public_url:
            return self.public_url.replace("{port}", str(port)).rstrip("/")
        return f"{'wss' if self.tls_cert else 'ws'}://{reachable(self.host)}:{port}"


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
