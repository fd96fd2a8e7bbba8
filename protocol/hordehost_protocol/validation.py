"""Says in the user's terms what pydantic found wrong with a file, a setting or a message."""

import re
import unicodedata
from typing import Any

from pydantic import AfterValidator, ValidationError
from pydantic_core import ErrorDetails

from hordehost_protocol.errors import choices

Location = tuple[str | int, ...]

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "none": "empty",
    **dict.fromkeys(("string", "path"), "text"),
    **dict.fromkeys(("list", "tuple", "set", "iterable", "sequence"), "a list"),
    **dict.fromkeys(("dict", "mapping", "model", "dataclass", "arguments"), "a mapping of fields"),
}
"""By the first word of an error's type."""
_TEXTS = {
    **dict.fromkeys(("missing", "missing_argument"), "is required"),
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "unknown field"),
    "string_pattern_mismatch": "is not in the form that it must have",
    "string_unicode": "holds half of a character; write it as UTF-8",
    "int_parsing_size": "is too large",
}
_LENGTHS = ("too_short", "too_long")
_UNION_MEMBER = re.compile(r"[a-z-]+\[.*\]|constrained-[a-z]+")
"""Pydantic's name for a member of a union, or its mark of a key, as a step of a location."""


def faults_of(error: ValidationError, most: int | None = None) -> list[tuple[Location, str]]:
    """Where each fault is and what it is. No value is quoted, since one may be a secret."""
    return [(location(each), explain(each)) for each in error.errors(include_url=False)[:most]]


def location(error: ErrorDetails) -> Location:
    steps = error["loc"]
    return tuple(s for s in steps if s != "[key]" and not _UNION_MEMBER.fullmatch(str(s)))


def explain(error: ErrorDetails, quote: bool = False) -> str:
    """What follows the field's name. With `quote`, it shows a wrong value that is short."""
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind.endswith(_LENGTHS):
        return _wrong_length(given, context)
    if kind in ("literal_error", "enum"):
        allowed = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{given!r:.60} " * quote + f"is not allowed; {choices(given, allowed)}"
    if kind in _TEXTS:
        return _TEXTS[kind]
    expected = _EXPECTED.get(kind.partition("_")[0])
    text = f"should be {expected}" if expected else error["msg"].removeprefix("Input ")
    return (
        f"{text}, not {str(given)[:60]!r}" if quote and not isinstance(given, dict | list) else text
    )


def _wrong_length(given: Any, context: dict[str, Any]) -> str:
    if context.get("min_length") == 1:
        return "may not be empty"
    limit = context.get("max_length", context.get("min_length"))
    bound = "may have at most" if "max_length" in context else "needs at least"
    text = f"{bound} {limit:,} {'entries' if 'field_type' in context else 'characters'}"
    return f"{text}, not {len(given):,}" if isinstance(given, str | list | dict) else text


def character_name(character: str) -> str:
    """Such as `a no-break space`, for one that quotes would not show."""
    if character.isprintable() and character != " ":
        return repr(character)
    name = {"\t": "tab", "\n": "line break", "\r": "line break"}.get(character)
    name = name or unicodedata.name(character, "control character").lower()
    return f"{'an' if name[0] in 'aeio' else 'a'} {name}"


def matching(pattern: str, allowed: str) -> AfterValidator:
    """For text, in place of a `Field`'s pattern. `allowed` says in words what it may hold.

    The pattern must match each beginning of a text that it matches.
    """
    compiled = re.compile(pattern)

    def check(text: str) -> str:
        if compiled.fullmatch(text):
            return text
        if not text:
            raise ValueError("may not be empty")
        end = start.end() if (start := compiled.match(text)) else 0
        verb = "contain" if end else "start with"
        raise ValueError(f"may not {verb} {character_name(text[end])}; use {allowed}")

    return AfterValidator(check)
