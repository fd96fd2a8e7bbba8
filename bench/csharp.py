"""What a room costs the C# client on Mono: CPU time for one tick, and bytes allocated.

A player's view of a real room is recorded and replayed, of which the second half is measured. Then
the client plays on a real host, to count what the lane and the websocket allocate on their threads.
"""

import argparse
import asyncio
import os
import tempfile
from pathlib import Path

from bench import workload
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.messages import Hello
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from hordehost_tools.docs.vectors import FakePeer
from tests.csharp.mono import RUNTIME, build, run
from tests.rig.processes import Site

NURSERY_BYTES = 128 * 1024


def record(folder, enemies, ticks):
    """What the first of four players is sent, each message after its length."""
    compiled = load_compiled(str(workload.write_scenario(folder, enemies)))
    room = Room(RoomIdentity("bench", "0"), RoomState(Match(compiled, seed=1)))
    routes = workload.read_routes(workload.TOWN)
    peers = [FakePeer(as_json=False) for _ in range(4)]
    for seat, peer in enumerate(peers):
        peer.wants_view = True
        room.admit(peer, Hello(nonce=f"{seat:016}"))
    for tick in range(ticks):
        for seat, peer in enumerate(peers if tick else ()):
            peer.on_message(workload.input_for(routes, seat, tick - 1))
        room.step()
        room.encode()
        room.flush()
    return b"".join(len(data).to_bytes(4, "little") + data for data in peers[0].received)


def main():
    parser = argparse.ArgumentParser(prog="bench/run csharp", description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", default=[32, 256, 2048])
    parser.add_argument("--ticks", type=int, default=800)
    parser.add_argument("--live-ticks", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        game = build(Path(folder, "Game.exe"), *RUNTIME, Path(__file__).with_suffix(".cs"))
        for enemies in args.enemies:
            stream = record(folder, enemies, args.ticks)
            print(run("mono", game, stdin=stream + bytes(4)), end="", flush=True)
        host = asyncio.run(site.host(workload.write_scenario(folder, args.enemies[-1])))
        env = {**os.environ, "MONO_GC_PARAMS": f"nursery-size={NURSERY_BYTES}"}
        for transport in ("lane", "websocket"):
            arguments = f"{host.url}/rooms/{transport}", args.live_ticks, NURSERY_BYTES, transport
            print(run("mono", game, *arguments, env=env), end="")


if __name__ == "__main__":
    main()
