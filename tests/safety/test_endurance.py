"""Short runs of `bench/run fuzz`, `siege` and `soak`."""

from socket import SOCK_DGRAM

import psutil
import pytest

from hordehost_director.requests import control
from hordehost_protocol.messages import FROM_CLIENT
from tests.rig.fuzzing import fuzz, new_counts
from tests.rig.processes import until
from tests.rig.siege import besiege
from tests.rig.soak import Soak


def test_no_message_harms_a_room_or_the_host_that_takes_it_over():
    counts = new_counts()

    sent = fuzz("gallery", seed=2, inputs=5000, counts=counts)

    assert sent >= 5000 and counts["refused"]["malformed"]
    assert counts["decoded"].keys() == FROM_CLIENT.by_name.keys()
    assert counts["granted"].keys() >= control.ACTIONS.keys()
    assert counts["checked"].keys() == {"restores", "crashes", "handoffs"}


def test_the_fuzzer_notices_a_request_that_raises(monkeypatch):
    monkeypatch.setattr(control.ACTIONS["stop"], "run", lambda *_: 1 / 0)

    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        fuzz("gallery", seed=1, inputs=5000, counts=new_counts())


async def test_honest_players_are_unharmed_by_a_siege(site):
    result = await besiege(site, rooms=2, players=2, bad_clients=10, seconds=2.5)

    assert len(result["connections"]) == 11, "each manner, and `seated`"
    assert result["siege"]["refusals"]["flooding"] and result["digests"]
    assert [result[name] for name in ("sync_problems", "errors", "tracebacks")] == [0, 0, 0]


async def test_churn_and_hand_offs_leave_no_socket_open(site):
    soak, samples = Soak(site, rooms=2, period_s=1.0), []

    await soak.run(handoffs=2, on_sample=samples.append)

    def open_sockets():
        return [
            each
            for host in soak.hosts
            for each in psutil.Process(host.process.pid).net_connections()
            if each.status != "LISTEN" and (each.type, each.laddr.port) != (SOCK_DGRAM, host.port)
        ]

    await until(lambda: not open_sockets())
    assert soak.counts["rooms_moved"] >= 2 and soak.counts["drops"] + soak.counts["visits"]
    assert (soak.counts["errors"], soak.counts["sync_problems"], len(samples)) == (0, 0, 2)
