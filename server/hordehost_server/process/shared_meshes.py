"""Gives the router the meshes that its workers build, for as long as they have them."""

import queue
import threading
import weakref
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection

from hordehost_world.nav import NavMesh


class MeshSender:
    """A worker's end. It writes from a thread, so that no tick waits for the pipe."""

    def __init__(self, pipe: Connection) -> None:
        self._changes = queue.SimpleQueue[tuple[str, bytes | None]]()
        threading.Thread(target=self._send, args=(pipe,), daemon=True).start()

    def share(self, mesh: NavMesh) -> None:
        self._changes.put((mesh.hash, mesh.to_bytes()))
        weakref.finalize(mesh, self._changes.put, (mesh.hash, None))

    def _send(self, pipe: Connection) -> None:
        with suppress(OSError):
            while True:
                pipe.send(self._changes.get())


def receive_meshes(pipe: Connection) -> dict[str, bytes]:
    """The router's end: one worker's meshes by hash, which a thread keeps up to date."""
    meshes: dict[str, bytes] = {}
    copies = Counter[str]()

    def receive() -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                mesh_hash, packed = pipe.recv()
                copies[mesh_hash] += 1 if packed else -1
                if packed:
                    meshes[mesh_hash] = packed
                elif not copies[mesh_hash]:
                    del meshes[mesh_hash], copies[mesh_hash]

    threading.Thread(target=receive, daemon=True).start()
    return meshes
