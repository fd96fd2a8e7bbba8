"""Plays the example games on real hosts, and kills one in play, in a travel or in a save.

It compares all that each player saw with a replay of the recordings, and fails on any difference.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

import uvloop

from hordehost_director.loading.loader import load_compiled
from tests.rig.game_crashes import GAMES, MOMENTS, CrashedGame, on_demand
from tests.rig.processes import Site


class Hosts:
    def __init__(self, site, *args):
        self._site, self._args = site, args

    @property
    def urls(self):
        return [host.url for host in self._site.hosts if host.running]

    async def start(self):
        await self._site.cluster(2, *self._args)

    async def replace(self, name):
        (host,) = (each for each in self._site.hosts if each.name == name)
        host.kill()
        await host.start()


async def measure(game, args, folder):
    scenario, recordings = on_demand(game, folder), folder / "recordings"
    chance = random.Random(f"{game} {args.seed}")
    with Site(folder, args.store) as site:
        await (hosts := Hosts(site, scenario, "--record", recordings)).start()
        played = CrashedGame(hosts, load_compiled(scenario), chance)
        await played.play(chance.sample(MOMENTS * args.kills, len(MOMENTS) * args.kills))
        found, checked = played.audit(recordings)
    return {"game": game, "killed": played.killed, "events": checked, "faults": found}


def main():
    parser = argparse.ArgumentParser(prog="bench/run games", description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--kills", type=int, default=4, help="for each kind of moment")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    args, failed = parser.parse_args(), False
    for game in args.games:
        with tempfile.TemporaryDirectory() as folder:
            figures = uvloop.run(measure(game, args, Path(folder)))
        print(json.dumps(figures), flush=True)
        failed |= bool(figures["faults"])
    sys.exit(failed)


if __name__ == "__main__":
    main()
