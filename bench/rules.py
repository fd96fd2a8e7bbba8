"""What a game's rules add to a tick: bench/run rules [--seconds S]"""

import argparse
import tempfile
import time
from pathlib import Path

from hordehost_director.core.errors import RulesError
from hordehost_director.loading.loader import load_compiled
from hordehost_tools.sim import Sim

EXAMPLE = Path(__file__).parent.parent / "examples" / "salvage"
HEADING = """\
from dataclasses import dataclass, field
from hordehost_director.rules import Rules

@dataclass
class State:
    items: dict[int, float] = field(default_factory=lambda: dict.fromkeys(range({items}), 1.5))

rules = Rules("bench", State)
"""
EACH_TICK = "@rules.every(0)\ndef think(game):\n    "
CASES = {
    "no rules": None,
    "no hooks": HEADING.format(items=0),
    "the example": (EXAMPLE / "rules.py").read_text().partition("HOARD")[0],
    "1 KiB of state, each tick": HEADING.format(items=100) + EACH_TICK + "game.state.items[0] += 1",
    "60 KiB of state, each tick": HEADING.format(items=5600)
    + EACH_TICK
    + "game.state.items[0] += 1",
    "100 properties, each tick": HEADING.format(items=0)
    + EACH_TICK
    + "for n in range(100): game.props[str(n)] = game.tick",
    "an endless loop, once": HEADING.format(items=0) + EACH_TICK + "while True: game.players",
}


def cost_us(source, folder, seconds):
    """CPU time for a step of the example's yard with four bots, not counting the bots."""
    (rules := folder / "rules.py").write_text(source or "")
    overrides = [f"rules={rules if source else ''}", "directors.Thieves.type=waves"]
    overrides.append("directors.Thieves.auto_start=false")
    sim, spent_s = Sim(load_compiled(EXAMPLE / "scenario.yaml", overrides), 1, players=4), 0.0
    for _ in range(seconds * 20):
        commands, began_s = sim.commands(), time.thread_time()
        try:
            sim.match.step(commands)
        except RulesError:
            return (time.thread_time() - began_s) * 1e6
        spent_s += time.thread_time() - began_s
    return spent_s * 1e6 / (seconds * 20)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        cost_us(CASES["the example"], Path(folder), 10)  # Loads the kernels.
        for name, source in CASES.items():
            print(f"{name:<28}{cost_us(source, Path(folder), seconds):>10,.0f} µs")


if __name__ == "__main__":
    main()
