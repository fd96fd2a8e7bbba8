"""A host's settings. Each can also be given in the environment, as HORDEHOST_ and its name."""

import ipaddress
import socket
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

DEFAULT_PORT = 7420
Port = Annotated[int, Field(ge=0, le=65535)]


def default_store() -> SecretStr:
    return SecretStr(f"sqlite:///{Path(platformdirs.user_state_dir('hordehost')) / 'store.db'}")


class HostSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HORDEHOST_", extra="ignore", use_attribute_docstrings=True
    )

    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Port = DEFAULT_PORT
    """The players' port. 0 takes any free one."""
    public_url: Annotated[str, Field(pattern=r"^wss?://\S+$")] | None = None
    """Where clients reach this host, if not at its own address. `{port}` stands for its port."""
    admin_host: str = "127.0.0.1"
    """The address that the admin API listens on."""
    admin_port: Port = 0
    """The admin API's port. 0 takes any free one; `hordehost rooms` finds it in the store."""
    admin_token: Annotated[SecretStr, Field(min_length=16)] | None = None
    """A credential for the admin API, beside the one that the host makes for itself."""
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
    allow_origin: list[str] = []
    """Web origins that may connect, beside those on this host's name. `*` allows all."""
    record: Path | None = None
    """A folder in which to keep every room's commands."""

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def name_at(self, port: int) -> str:
        return self.name or f"{socket.gethostname()}:{port}"

    def url(self, port: int) -> str:
        if self.public_url:
            return self.public_url.replace("{port}", str(port)).rstrip("/")
        return f"ws://{reachable(self.host)}:{port}"


def reachable(address: str) -> str:
    """A listening address as the host part of a URL."""
    if address in ("0.0.0.0", "::", ""):
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address
