"""What the Compose stack's parts cost: bots play through nginx and TLS, then a host is stopped."""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path

import psutil

from tests.deploy.files import compose
from tests.deploy.stack import FIRST, SECOND, Stack
from tests.rig.processes import COMMAND

PLAYERS = 4


def cpu_s(program):
    parent = psutil.Process(program.process.pid)
    return sum(sum(each.cpu_times()[:2]) for each in (parent, *parent.children()))


def megabytes(program):
    return round(psutil.Process(program.process.pid).memory_info().rss / 1e6)


async def measure(stack, rooms, seconds):
    services = compose(PORT=stack.port)["services"]
    parts = {
        "store": await stack.valkey(services["valkey"]["command"]),
        "proxy": await stack.proxy(services["proxy"]["entrypoint"], "compose"),
        "host": (host := await stack.host(FIRST, services["host-a"]["environment"])),
    }
    figures = {"empty_host_mb": megabytes(host)}
    options = ["--rooms", rooms, "--players", PLAYERS, "--seconds", seconds + 300, "--json"]
    options += ["--ca", stack.secrets / "tls.crt"]
    key = {"HORDEHOST_TICKET_SECRET_FILE": str(stack.secrets / "ticket_secret")}
    bots = stack.launch("bots", [*COMMAND, "bots", stack.url, *options], key)
    await bots.until(lambda: len(host.logged("room opened")) == rooms)
    await asyncio.sleep(3)

    before = {name: cpu_s(part) for name, part in parts.items()}
    await asyncio.sleep(seconds)
    for name, part in parts.items():
        figures[f"{name}_cores"] = round((cpu_s(part) - before[name]) / seconds, 3)
        figures[f"{name}_mb"] = megabytes(part)

    await stack.host(SECOND, services["host-b"]["environment"])
    began = time.monotonic()
    await host.stop()
    figures |= {"stop_s": round(time.monotonic() - began, 1)}
    figures |= {"handed_off": len(host.logged("room handed off"))}
    await asyncio.sleep(1)
    await bots.stop()
    return figures | json.loads(bots.log_path.read_text().splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder)) as stack:
        print(json.dumps(asyncio.run(measure(stack, args.rooms, args.seconds))))


if __name__ == "__main__":
    main()
