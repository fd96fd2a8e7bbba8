"""A real line with delay, jitter and loss, between two network namespaces of its own.

Each namespace has a TUN device, and a process carries IP packets between the two. So the kernel's
own TCP and UDP are measured, and the line needs only root and `ip`.
"""

import fcntl
import multiprocessing
import os
import random
import select
import struct
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack

NEAR_ADDRESS, FAR_ADDRESS = "10.77.0.1", "10.77.0.2"
_NAMES = "BENCH_NAMESPACES"
_TUNSETIFF, _TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


def enter():
    """Run this program again in a new namespace. There, give its name and that of a second."""
    if _NAMES in os.environ:
        return os.environ[_NAMES].split()
    names = [f"hordehost-{os.getpid()}-{end}" for end in ("near", "far")]
    with ExitStack() as stack:
        for name in names:
            _ip("netns", "add", name)
            stack.callback(_ip, "netns", "delete", name)
        command = [*inside(names[0]), sys.executable, *sys.argv]
        sys.exit(subprocess.call(command, env={**os.environ, _NAMES: " ".join(names)}))


def inside(namespace):
    """What goes before a command that is to run there."""
    return ["ip", "netns", "exec", namespace]


def _ip(*words):
    subprocess.check_call(["ip", *words])


class Line:
    """Make it in the near namespace. Like a real line, it delays packets but keeps their order."""

    def __init__(self, near, far, round_trip_s, jitter_s):
        self._delays_s = round_trip_s / 2 - jitter_s, round_trip_s / 2 + jitter_s
        self.loss = multiprocessing.Value("d", 0.0, lock=False)
        """Its `value` is the share of packets that is dropped, each way."""
        self._devices = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        ends = (near, NEAR_ADDRESS, FAR_ADDRESS), (far, FAR_ADDRESS, NEAR_ADDRESS)
        for device, (namespace, own, other) in zip(self._devices, ends, strict=True):
            name = f"line{device}"
            request = struct.pack("16sH", name.encode(), _TUN_WITHOUT_HEADER)
            fcntl.ioctl(device, _TUNSETIFF, request)
            _ip("link", "set", name, "netns", namespace)
            _ip("-n", namespace, "address", "add", own, "peer", other, "dev", name)
            for each in ("lo", name):
                _ip("-n", namespace, "link", "set", each, "up")
        multiprocessing.get_context("fork").Process(target=self._carry, daemon=True).start()

    def _carry(self):
        bound_for = {device: deque() for device in self._devices}
        while True:
            due = min((queue[0][0] for queue in bound_for.values() if queue), default=None)
            wait_s = due and max(0.0, due - time.monotonic())
            for device in select.select(self._devices, [], [], wait_s)[0]:
                packet = os.read(device, 2**16)
                if random.random() >= self.loss.value:
                    arrival = time.monotonic() + random.uniform(*self._delays_s)
                    bound_for[sum(self._devices) - device].append((arrival, packet))
            for device, queue in bound_for.items():
                while queue and queue[0][0] <= time.monotonic():
                    os.write(device, queue.popleft()[1])
