"""The standard workloads beside the peers: the median of several runs of each, taken in turn.

The peers need Node 20, g++ and librecast-dev; see bench/peers/README.md.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path

from bench import chart

BENCH = Path(__file__).parent
SIZES = {32: (64, 1800), 256: (16, 1800), 2048: (2, 900)}
"""For each number of enemies: the rooms and the crowd's ticks."""
STAGES = ("crowd_ms", "encode_ms", "send_ms", "receive_and_other_ms")
TITLES = (
    "Rooms per core, against Colyseus with DetourCrowd",
    "Fewer bytes per client with a view, against Colyseus",
    "Crowd step, against native DetourCrowd",
)
VIEW_FIGURES = ("positions_within_bound", "error_p99_m", "cpu_ms_per_room_tick")
QUALITY = ("overlap_share", "player_gap_m", "arrived_share", "path_ratio", "off_mesh", "off_height")


def run(command):
    return json.loads(subprocess.check_output([str(part) for part in command]).splitlines()[-1])


def medians(commands, runs):
    rounds = [[run(command) for command in commands] for _ in range(runs)]
    return [
        {key: statistics.median(result[key] for result in results) for key in numeric(results[0])}
        for results in zip(*rounds, strict=True)
    ]


def numeric(result):
    return [key for key, value in result.items() if not isinstance(value, str)]


def row(label, ours, theirs, factor=1.0):
    gain = f"{theirs / ours:5.2f}x"
    print(f"  {label:34} {ours * factor:10.5g} {theirs * factor:10.5g}  {gain}", flush=True)
    return theirs / ours


def compare(enemies, args):
    rooms, ticks = SIZES[enemies]
    shared = ["--enemies", enemies, "--map", args.map.resolve()]
    print(f"{f'{enemies} enemies':36} {'hordehost':>10} {'peer':>10}")
    served = [*shared, "--rooms", rooms, "--seconds", args.seconds]
    colyseus = [BENCH / "peers/colyseus/run", *served, "--encoding"]
    ours, packed = medians([[BENCH / "run", "rooms", *served], [*colyseus, "packed"]], args.runs)
    costs = (result["cpu_ms_per_room_tick"] for result in (ours, packed))
    rooms_gain = row("CPU µs per room-tick (packed)", *costs, 1000)
    for key in STAGES:
        print(
            f"    {key.removesuffix('_ms'):32} {ours[key] * 1000:10.4g} {packed[key] * 1000:10.4g}"
        )
    schema = run([*colyseus, "schema"])
    view = run([BENCH / "run", "rooms", *served, "--stream", "view"])
    exact_bytes, view_bytes, theirs = (r["bytes_per_s_per_client"] for r in (ours, view, schema))
    row("bytes/s per client, exact (schema)", exact_bytes, theirs)
    bytes_gain = row("bytes/s per client, view (schema)", view_bytes, theirs)
    for key in VIEW_FIGURES:
        print(f"    {key:32} {view[key]:10.4g}")
    stepped = [*shared, "--ticks", ticks]
    crowds = [[BENCH / "run", "crowd", *stepped], [BENCH / "peers/detour/run", *stepped]]
    ours, detour = medians(crowds, args.runs)
    crowd_gain = row(
        "crowd step, µs (Detour)", ours["world_us_per_tick"], detour["cpu_us_per_tick"]
    )
    row("all of Match.step, µs", ours["cpu_us_per_tick"], detour["cpu_us_per_tick"])
    for key in QUALITY:
        print(f"  {key:34} {ours[key]:10.4g} {detour[key]:10.4g}")
    return rooms_gain, bytes_gain, crowd_gain


def main():
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--map", type=Path, default=BENCH / "peers/maps/town", metavar="PREFIX")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the gains as SVG")
    args = parser.parse_args()
    gains = {title: {} for title in TITLES}
    for enemies in args.enemies:
        for title, gain in zip(TITLES, compare(enemies, args), strict=True):
            gains[title][enemies] = gain
    if args.chart:
        args.chart.write_text(chart.draw(gains), encoding="utf-8")


if __name__ == "__main__":
    main()
