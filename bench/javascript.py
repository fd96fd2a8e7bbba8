"""What a room costs the JavaScript client: CPU time to take one frame, and to make one scene.

A real room's stream is recorded first, and Node then reads it with no socket in between.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from bench import workload
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.messages import Hello
from hordehost_server.loop.decision_feed import DecisionFeed
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState

READER = Path(__file__).with_suffix(".mjs")


class Tap:
    """A player that writes down what it is sent, each message after its length."""

    congested = closed = wants_view = False
    ticket = address_group = None

    def __init__(self, as_json):
        self.json, self.stream = as_json, bytearray()

    def send(self, data):
        self.stream += len(data).to_bytes(4, "little") + data


def record(folder, enemies, ticks):
    compiled = load_compiled(str(workload.write_scenario(folder, enemies)))
    room = Room(
        RoomIdentity("bench", "0", host="a"), RoomState(Match(compiled, seed=1)), DecisionFeed()
    )
    routes = workload.read_routes(workload.TOWN)
    taps = [Tap(as_json=seat == 1) for seat in range(4)]
    for seat, tap in enumerate(taps):
        room.admit(tap, Hello(nonce=f"{seat:016}"))
    for tick in range(ticks):
        for seat, tap in enumerate(taps if tick else ()):
            tap.on_message(workload.input_for(routes, seat, tick - 1))
        room.step()
        room.encode()
        room.flush()
    return {"msgpack": taps[0].stream, "json": taps[1].stream}


def main():
    parser = argparse.ArgumentParser(prog="bench/run javascript", description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", default=[32, 256, 2048])
    parser.add_argument("--ticks", type=int, default=400)
    args = parser.parse_args()
    for enemies in args.enemies:
        with tempfile.TemporaryDirectory() as folder:
            streams = record(folder, enemies, args.ticks)
        for name, stream in streams.items():
            figures = json.loads(subprocess.check_output(["node", READER, name], input=stream))
            print(json.dumps({"format": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
