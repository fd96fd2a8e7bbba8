"""Scenarios, rules, maps and the commands that play them without a server."""

import asyncio
import json
import resource
import statistics
import subprocess

import psutil

from bench import chase, directors, maps, rules
from bench.timings import Timing, cpu_s
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_protocol.commands import ADMIN, Request
from hordehost_tools.sim import Sim
from hordehost_world.nav import load_map
from tests.rig.processes import COMMAND, Site

PLAYED_S = 300
SEED = 4099


def scenarios(_folder, players):
    for name in builtin_scenarios():
        compiled, ticks_s = load_compiled(name, ["players.seats=32"]), []
        list(directors.trials(Sim(compiled, SEED, players), None, PLAYED_S, ticks_s))
        yield Timing(f"`{name}`: the mean step", statistics.mean(ticks_s))
        yield Timing(f"`{name}`: the worst step", max(ticks_s))


def wave_tables(folder, waves):
    table = [{"enemies": [{"kind": "grunt", "count": 5 + number}]} for number in range(waves)]
    (path := folder / "table.json").write_text(json.dumps(table, indent=2))
    overrides = [f"directors=[{{type: waves, name: Arena, waves: {path}}}]"]
    yield Timing("Loading a scenario", cpu_s(load_compiled, "arena", overrides), holds_loop=False)
    match = Match(load_compiled("arena", overrides), SEED)
    for action, args in ("set_waves", {"waves": table}), ("start", {}), ("catalog", {}):
        step_s = cpu_s(match.step, [(ADMIN, Request(1, action, args))])
        assert match.timeline.replies[0][1].ok, match.timeline.replies
        yield Timing(f"A step with `{action}`", step_s)


def hooks(folder, items):
    heading = rules.HEADING.format(items=items) + rules.EACH_TICK
    for what, body in {
        "A hook that changes its state": "game.state.items[0] += 1",
        "A hook that sets a tenth as many properties": (
            f"for n in range({items // 10}): game.props[str(n)] = game.tick"
        ),
    }.items():
        yield Timing(what, rules.cost_us(heading + body, folder, 5) / 1e6)


def importers(folder, polygons):
    for name in maps.MAPS:  # The first of each imports a library.
        load_map(small := maps.write(folder / "small", name, 100), maps.options_for(small))
    paths = {name: maps.write(folder / f"import-{polygons}", name, polygons) for name in maps.MAPS}
    for name, path in paths.items():
        import_s = cpu_s(load_map, path, maps.options_for(path))
        yield Timing(f"Importing `{name}`", import_s, holds_loop=False)
    compile_s = cpu_s(chase.compiled_on, paths["squares.obj"], ())
    yield Timing("Loading a scenario on `squares.obj`", compile_s, holds_loop=False)


def _command(what, *args):
    def children_s():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began_s = children_s()
    subprocess.run([*COMMAND, *map(str, args)], check=True, capture_output=True)
    return Timing(what, children_s() - began_s, holds_loop=False)


def commands(folder, minutes):
    writer, seconds = folder / "wide.rec", f"--seconds={60 * minutes}"
    yield _command("`sim --record`", "sim", "stress", seconds, "--record", writer)
    yield _command("`replay`", "replay", writer)
    study = "--seeds=4", "--workers=1", "--players=4", "--skills=average"
    report = f"--out={folder / 'balance.html'}"
    yield _command("`balance`, four matches", "balance", "stress", seconds, *study, report)


def starting(folder, _size):
    yield _command("`--help`", "--help")
    with Site(folder) as site:
        host = asyncio.run(site.host("arena"))
        ready_s = sum(psutil.Process(host.process.pid).cpu_times()[:2])
    yield Timing("`serve arena`, until it is ready", ready_s, holds_loop=False)
