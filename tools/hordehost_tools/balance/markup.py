"""HTML in which text is escaped unless it was built here."""

from collections.abc import Iterable
from html import escape


class Html(str):
    __slots__ = ()


def tag(name: str, *children: object, **attributes: object) -> Html:
    """`name` may carry classes, as in `td.number`. An attribute's underscores become hyphens."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    pairs = "".join(
        f' {key.replace("_", "-")}="{escape(_text(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{pairs}>{''.join(map(_content, children))}</{name}>")


def _content(child: object) -> str:
    if isinstance(child, Html):
        return child
    if isinstance(child, Iterable) and not isinstance(child, str):
        return "".join(map(_content, child))
    return "" if child is None else escape(_text(child))


def _text(value: object) -> str:
    return f"{round(value, 1):g}" if isinstance(value, float) else str(value)


def percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


def clock(seconds: float | None) -> str:
    return "\N{EN DASH}" if seconds is None else "{}:{:02}".format(*divmod(round(seconds), 60))


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}"
