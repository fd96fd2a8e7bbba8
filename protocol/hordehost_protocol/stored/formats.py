"""Numbered formats, and the error for what this release cannot read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from hordehost_protocol.errors import UserError

Fields: TypeAlias = dict[str, Any]
Step: TypeAlias = Callable[[Fields], None]
"""One change to stored data, made in place. `migrations.py` has the usual ones."""


class FormatError(UserError):
    """Stored data that is damaged, or that only a later release can read."""


class Format:
    """One kind of stored data. Each migration leads from one format to the next, from format 1."""

    def __init__(self, what: str, *migrations: Sequence[Step], key: str = "format") -> None:
        self._key = key
        self.what, self.migrations, self.number = what, migrations, 1 + len(migrations)

    def stamp(self, fields: Fields) -> Fields:
        return {self._key: self.number, **fields}

    def number_of(self, stamped: Fields) -> int:
        if (found := stamped.get(self._key)) is None:
            raise FormatError(f"the {self.what} is damaged: it names no format")
        if found not in range(1, self.number + 1):
            raise FormatError(
                f"the {self.what} has format {found}; this release reads up to {self.number}"
            )
        return int(found)

    def upgrade(self, fields: Fields, number: int | None = None) -> Fields:
        """Bring them to this format, without their stamp. `number` is for those that have none."""
        for migration in self.migrations[(number or self.number_of(fields)) - 1 :]:
            for step in migration:
                step(fields)
        fields.pop(self._key, None)
        return fields


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn whatever damaged bytes make a reader raise into a `FormatError`."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise FormatError(f"the {what} is damaged: {error!r:.200}") from None


def unknown_field(name: str) -> FormatError:
    """To load the rest would lose it, and with it part of a match."""
    return FormatError(f"{name} was stored by a later release; this one does not know it")
