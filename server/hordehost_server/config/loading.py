"""Gathers a host's settings: flags beat the environment, which beats the settings file."""

import difflib
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, get_args, get_origin
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.validation import faults_of
from hordehost_server.config.settings import HostSettings

PREFIX = "HORDEHOST_"
FILE_BYTES_MAX = 256 * 1024
FIELDS = HostSettings.model_fields
TYPO_LIKENESS = 0.85
"""Other programs have variables with the prefix too, so only one this like a setting is a typo."""

_LIKE_A_SECRET = re.compile(r"-----BEGIN|:/.*@|whsec_|[A-Za-z0-9+=]{24}|[\w-]{32}$")


def _mentions(hint: Any, kind: type) -> bool:
    return kind in (hint, get_origin(hint)) or any(_mentions(arg, kind) for arg in get_args(hint))


def _fields_with(kind: type) -> list[str]:
    return [name for name, field in FIELDS.items() if _mentions(field.annotation, kind)]


LISTS, SECRETS, PATHS = _fields_with(list), _fields_with(SecretStr), _fields_with(Path)
SECRET_FILES = {f"{name}_file": name for name in SECRETS}
"""Any secret may be given as a file that holds it."""
NAMES = [*FIELDS, *SECRET_FILES]


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def variable(name: str) -> str:
    return f"{PREFIX}{name.upper()}"


def shown_default(name: str) -> str:
    """Empty for a setting that is off or unset, or whose description gives its default."""
    field = FIELDS[name]
    if field.default_factory or field.default in (None, [], False):
        return ""
    return ", ".join(field.default) if name in LISTS else str(field.default).lower()


def load_settings(
    flags: Mapping[str, Any], file: Path | None = None, only: Collection[str] = FIELDS
) -> HostSettings:
    """A flag that was not given is None. Settings other than `only` are left at their defaults."""
    path = file or os.environ.get(variable("config"))
    layers: list[tuple[dict[str, Any], Callable[[str], str]]] = [
        (_from_file(Path(path)) if path else {}, lambda name: f"{path}: {name}"),
        (_from_environment(), variable),
        ({name: value for name, value in flags.items() if value not in (None, [])}, flag),
    ]
    given: dict[str, tuple[str, Any, str]] = {}
    for values, spell in layers:
        for name, value in values.items():
            field = SECRET_FILES.get(name, name)
            if field != name and field in values:
                raise UserError(f"{spell(name)} and {spell(field)} are both set; keep one")
            given[field] = name, value, spell(name)
    chosen = {
        field: value if name == field else read_text(Path(value), source).strip()
        for field, (name, value, source) in given.items()
        if field in only
    }
    try:
        settings = HostSettings(**chosen)
    except ValidationError as error:
        faults = (f"{given[str(at[0])][2]}: {text}" for at, text in faults_of(error))
        raise UserError("; ".join(faults)) from None
    _check_together(settings)
    return settings


def _check_together(settings: HostSettings) -> None:
    workers, public_url = settings.workers, urlsplit(settings.public_url or "")
    if settings.agones_port and workers > 1:
        raise UserError("a game server of an Agones fleet is one process; leave out --workers")
    if settings.tls_cert and public_url.scheme == "ws":
        raise UserError("with --tls-cert, --public-url must start with wss://")
    if settings.proxy_secret and not public_url.path.strip("/"):
        raise UserError("the proxy secret needs a --public-url whose path names this host")
    port, admin_port = settings.port, settings.admin_port
    if workers > 1 and port and admin_port and port - workers < admin_port <= port + workers:
        raise UserError(
            f"the players need the ports {port} to {port + workers}, and the workers' admin APIs "
            f"{admin_port} to {admin_port + workers - 1}; choose another --admin-port"
        )


def _refuse_typos() -> None:
    for given, text in os.environ.items():
        name = given.removeprefix(PREFIX).lower()
        if not given.startswith(PREFIX) or name in NAMES or not text.strip():
            continue
        if meant := difflib.get_close_matches(name, NAMES, 1, TYPO_LIKENESS):
            raise UserError(f"no setting is called {given}; did you mean {variable(meant[0])}?")


def _from_environment() -> dict[str, Any]:
    _refuse_typos()
    values: dict[str, Any] = {
        name: text for name in NAMES if (text := os.environ.get(variable(name), "").strip())
    }
    if sidecar_port := os.environ.get("AGONES_SDK_HTTP_PORT"):
        values.setdefault("agones_port", sidecar_port)
    # Kubernetes sets HORDEHOST_PORT=tcp://... in every pod beside a service of that name.
    values = {name: text for name, text in values.items() if not text.startswith("tcp://")}
    return values | {name: _split(values[name]) for name in LISTS if name in values}


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _from_file(path: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in _parse(path).items():
        name = str(key).replace("-", "_")
        if name not in NAMES:
            raise UserError(f"{path}: no setting is called {key!r}; {choices(name, NAMES)}")
        if name in values:
            raise UserError(f"{path}: {name} is set twice")
        if name in LISTS and isinstance(value, str):
            value = _split(value)
        if name in SECRET_FILES and not isinstance(value, str):
            raise UserError(f"{path}: {name} should be a file's path")
        if value not in ("", "~", "null", []):
            values[name] = _beside(path.parent, name, value)
    return values


def _parse(path: Path) -> dict[Any, Any]:
    from ruamel.yaml.error import YAMLError

    from hordehost_director.scenario.yaml_text import TooLarge, odd_space, parse, syntax_fault

    lines = read_text(path, "the settings file").split("\n")
    text = "\n".join(map(str.rstrip, lines))
    # No setting has a use for one, and it could become part of a secret or a path unnoticed.
    if odd := odd_space(text):
        raise UserError(f"{path}:{odd[0]}: {odd[1]}")
    try:
        # All values stay text, as in the environment, so a secret of digits is not a number.
        document = parse(text, "base")[1] or {}
    except TooLarge as error:
        raise UserError(f"{path}:{error.line}: {error}") from None
    except YAMLError as error:
        line, cause = syntax_fault(error, text)
        fault = "a key is set twice" if "Duplicate" in type(error).__name__ else "not valid YAML"
        raise UserError(f"{path}:{line}: {cause or fault}") from None
    if not isinstance(document, dict):
        raise UserError(f"{path}: write one setting on each line, such as port: 7420")
    return document


def _beside(folder: Path, name: str, value: Any) -> Any:
    """A file's paths start from its own folder, so that it means the same wherever it is used."""
    if isinstance(value, list) and name == "scenarios":
        return [str(folder / each) if Path(str(each)).suffix else each for each in value]
    if not isinstance(value, str):
        return value
    if name in PATHS or name in SECRET_FILES:
        return folder / Path(value).expanduser()
    if name == "store" and (rest := value.removeprefix("sqlite:///")) != value:
        return f"sqlite:///{folder / Path(rest).expanduser()}"
    return value


def read_text(path: Path, purpose: str) -> str:
    """A small file that a setting names."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(FILE_BYTES_MAX + 1)
    except OSError as error:
        if _LIKE_A_SECRET.search(str(path)):
            hint = "it takes a file's path, and not the secret itself"
            raise UserError(f"{purpose}: cannot read the file: {error.strerror}; {hint}") from None
        raise UserError(f"{purpose}: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{purpose}: {path} is not UTF-8 text") from None
    if len(text) > FILE_BYTES_MAX:
        raise UserError(f"{purpose}: {path} has more than {FILE_BYTES_MAX // 1024} KiB")
    return text
