"""Times all that users call, at a usual size and larger, and prints docs/timings.md's table."""

import argparse
import logging
import tempfile
from collections import defaultdict
from pathlib import Path

from bench.timings import content, host, room
from hordehost_server.loop.ticker import LATE_S
from hordehost_server.process import daemon
from hordehost_server.process.warmup import warm_up_bots
from hordehost_server.telemetry import logs

PARTS = {
    "start": ("Starting", [content.starting], [1]),
    "scenarios": ("Players", [content.scenarios], [3, 30]),
    "room": ("Enemies", [room.measure, host.on_a_loop(host.by_enemies)], [200, 2000, 20_000]),
    "host": ("Rooms", [host.on_a_loop(host.by_rooms)], [30, 300]),
    "maps": ("Polygons", [content.importers, host.on_a_loop(host.by_polygons)], [5000, 50_000]),
    "waves": ("Waves in a table", [content.wave_tables], [30, 300]),
    "hooks": ("Items of rules' state", [content.hooks], [100, 1000]),
    "commands": ("Minutes of play", [content.commands], [1, 10]),
}
"""What grows, what is timed, and at which sizes."""
COLUMNS = 3


def shown(timing):
    ms = timing.cpu_s * 1000
    text = f"{ms:,.0f}" if ms >= 10 else f"{ms:.2g}"
    return f"**{text}**" if timing.holds_loop and timing.cpu_s > LATE_S else text


def print_row(what, cells):
    print(f"| {what} | {' | '.join([*cells, *[''] * (COLUMNS - len(cells))])} |", flush=True)


def print_part(folder, title, measures, sizes):
    rows = defaultdict(list)
    for size in sizes:
        for measure in measures:
            for timing in measure(folder, size):
                rows[timing.what].append(shown(timing))
    print_row(f"***{title}***", [f"*{size:,}*" for size in sizes] if len(sizes) > 1 else [])
    for what, cells in rows.items():
        print_row(what, cells)


def main():
    parser = argparse.ArgumentParser("bench/run wide", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sizes", type=int, default=COLUMNS, help="how many, from the smallest")
    args = parser.parse_args()
    logs.configure(logging.ERROR)
    warm_up_bots()
    daemon.prepare(list)
    print_row("Milliseconds of CPU", ["Usual", "10x", "100x"])
    print("|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            title, measures, sizes = PARTS[name]
            print_part(Path(folder), title, measures, sizes[: args.sizes])


if __name__ == "__main__":
    main()
