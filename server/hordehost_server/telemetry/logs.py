"""Logs go to stderr: readable on a terminal, and JSON lines otherwise."""

import logging
import sys
import time
from collections import Counter
from typing import Any

import structlog

LINES_PER_MINUTE = 60

SILENT = logging.Logger("silent", logging.CRITICAL)
"""For libraries that would quote each broken request, secrets and all, as fast as they come."""

log = structlog.get_logger()
_labels: dict[str, str] = {}


class Throttle:
    """For lines that a stranger can cause. The metrics still count every case."""

    def __init__(self) -> None:
        self._minute = 0.0
        self._lines: Counter[str] = Counter()

    def allows(self, topic: str) -> bool:
        if (minute := time.monotonic() // 60) != self._minute:
            self._minute, self._lines = minute, Counter()
        self._lines[topic] += 1
        return self._lines[topic] <= LINES_PER_MINUTE


THROTTLE = Throttle()


def label(**labels: str) -> None:
    """Put these on every later line of this process, from whichever task or thread."""
    _labels.update(labels)


def configure(level: int | str = logging.INFO) -> None:
    processors: list[Any] = [
        lambda _logger, _level, line: {**line, **_labels},
        structlog.processors.add_log_level,
    ]
    if sys.stderr.isatty():
        # Values are shown quoted, so a player's text cannot pass for a line or an escape code.
        # Tracebacks are plain, since rich ones show local variables, and with them tokens.
        renderer = structlog.dev.ConsoleRenderer(
            repr_native_str=True, exception_formatter=structlog.dev.plain_traceback, pad_event_to=20
        )
        processors += [structlog.processors.TimeStamper("%H:%M:%S", utc=False), renderer]
    else:
        processors += [
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up for each line, since a live display replaces stderr while it runs.
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
