"""Where hosts keep rooms: SQLite for one machine, Redis or Valkey for many."""

from pathlib import Path

from hordehost_protocol.errors import UserError
from hordehost_server.store.base import Changes, Key, Store, Stored, StoreError, Values


def open_store(url: str, create: bool = True) -> Store:
    scheme, _, rest = url.partition("://")
    if scheme == "sqlite" and rest.startswith("/") and rest.strip("/"):
        from hordehost_server.store.sqlite import SqliteStore

        path = _sqlite_path(rest[1:])
        if not create and not path.exists():
            raise UserError(f"there is no store at {path}; give the --store that the hosts have")
        return SqliteStore(path, create)
    if scheme.removesuffix("+sentinel") in ("redis", "rediss", "valkey", "valkeys"):
        from hordehost_server.store.redis import RedisStore

        return RedisStore(url.replace("valkey", "redis", 1) if scheme[0] == "v" else url)
    # The URL is not repeated, since it may hold a password.
    raise UserError(
        "the store must be sqlite:///PATH, redis://HOST:PORT, rediss://HOST:PORT "
        "or redis+sentinel://HOST:PORT,HOST:PORT/NAME"
    )


def _sqlite_path(text: str) -> Path:
    """`sqlite:///rooms.db` is relative and `sqlite:////data/rooms.db` absolute, as is usual."""
    path = Path(text).expanduser()
    if not path.is_absolute() and not path.parent.is_dir():
        # One slash too few would otherwise make a second, empty store under the working folder.
        raise UserError(
            f"the store's folder {path.parent} does not exist here; "
            f"for an absolute path, write sqlite:////{text}"
        )
    return path.resolve()
