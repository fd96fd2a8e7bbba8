"""What a host tells Agones, a second at a time."""

import random

import pytest

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_server.process.agones import sidecar
from hordehost_server.process.agones.agent import public_url
from hordehost_server.process.agones.policy import HOLD_S, AgonesPolicy, HostStatus
from tests.deploy.agones import SWAGGER, GameServer

HOLD = int(HOLD_S)


class Pod:
    def __init__(self, **options):
        self.server, self.steward, self.now = GameServer(**options), AgonesPolicy(), 0
        self.host = HostStatus("ws://a", rooms=0, max_rooms=5, accepting=True, ready=True)

    def decide(self):
        self.now += 1
        server = sidecar.GameServer.parse(self.server.answer("GET", "/gameserver", None))
        counter = self.server.counter and self.server.answer("GET", sidecar.COUNTER_PATH, None)
        counter = counter and sidecar.Counter.parse(counter)
        return self.steward.decide(self.now, self.host, server, counter)

    def run(self, seconds=4, **changes):
        self.host = self.host._replace(**changes)
        for _ in range(seconds):
            for call in self.decide():
                self.server.answer(*call)
            self.server.settle()
        return self.server


@pytest.fixture
def pod():
    pod = Pod()
    pod.run()
    return pod


def test_a_server_is_ready_only_once_its_host_is():
    pod = Pod()

    assert pod.run(ready=False).state == "Scheduled"
    assert not pod.server.allocate()

    assert pod.run(ready=True).state == "Ready"
    assert pod.server.annotations == {"agones.dev/sdk-url": "ws://a"}
    assert pod.server.counter == {"count": 0, "capacity": 5}
    assert pod.server.allocate()


def test_nothing_is_sent_while_nothing_changes(pod):
    pod.run(rooms=2).calls.clear()

    assert pod.run(2 * HOLD).calls == []


def test_an_allocated_room_is_counted_once_until_it_ends(pod):
    pod.server.allocate()

    assert pod.run().count == 1
    assert pod.run(2 * HOLD, rooms=1).count == 1
    assert pod.run(1, rooms=0).count == 0


def test_a_room_that_came_without_an_allocation_protects_its_server(pod):
    server = pod.run(1, rooms=3)

    assert (server.state, server.count) == ("Allocated", 3)


def test_each_allocation_waits_a_minute_for_its_room(pod):
    pod.server.allocate()
    pod.run(HOLD // 2).allocate()

    assert pod.run(HOLD // 2).count == 2
    assert pod.run(1).count == 1
    assert pod.run(HOLD // 2).count == 0


def test_a_room_that_ends_does_not_cancel_anothers_allocation(pod):
    pod.run(rooms=1).allocate()

    assert pod.run(rooms=0).count == 1


@pytest.mark.parametrize("counter", [True, False])
def test_an_empty_server_goes_back_to_ready_after_a_minute(counter):
    pod = Pod(counter=counter)
    pod.run(rooms=1)

    assert pod.run(HOLD - 1, rooms=0).state == "Allocated"
    assert pod.run(5).state == "Ready"
    assert pod.server.allocate()


@pytest.mark.parametrize("replaced", [False, True], ids=["ready", "shutdown"])
def test_an_allocation_at_the_last_moment_keeps_an_empty_server_allocated(pod, replaced):
    pod.run(rooms=1)
    pod.run(HOLD - 2, rooms=0)
    if replaced:
        pod.server.overflow()
    while not (calls := pod.decide()):
        pass
    for call in calls:
        pod.server.answer(*call)

    assert pod.server.allocate()

    pod.server.settle()
    assert pod.server.state == "Allocated"
    assert [pod.run(1).state for _ in range(5)] == ["Allocated"] * 5


def test_a_full_host_offers_the_autoscaler_no_space(pod):
    assert pod.run(rooms=2, accepting=False).counter == {"count": 2, "capacity": 2}
    assert not pod.server.allocate()

    assert pod.run(rooms=3, accepting=True).counter == {"count": 3, "capacity": 5}


def test_a_store_outage_stops_allocations_but_does_not_grow_the_fleet(pod):
    assert pod.run(rooms=2, ready=False).counter == {"count": 2, "capacity": 5}
    assert not pod.server.allocate()


def test_a_replaced_server_shuts_down_only_after_its_rooms_and_allocations(pod):
    pod.run(rooms=1).allocate()
    pod.server.overflow()

    assert pod.run().state == "Allocated"
    assert not pod.server.allocate()
    assert pod.run(rooms=0).state == "Allocated"
    assert pod.run(HOLD).state == "Shutdown"


@pytest.mark.parametrize("seed", range(6))
def test_the_count_comes_right_whatever_calls_are_lost(pod, seed):
    chance = random.Random(seed)
    for _ in range(80):
        rooms = max(0, min(5, pod.host.rooms + chance.randint(-2, 2)))
        pod.host = pod.host._replace(rooms=rooms, accepting=rooms < 4)
        calls = pod.decide()
        for call in calls[: chance.randint(0, 2 * len(calls))]:
            pod.server.answer(*call)
        server = pod.server
        chance.choice([server.settle, server.settle, server.restart_sidecar, server.allocate])()

    server = pod.run(HOLD + 5, rooms=2, accepting=True)

    assert (server.state, server.counter) == ("Allocated", {"count": 2, "capacity": 5})
    assert server.is_open


@pytest.mark.parametrize(
    ("settings", "address", "url"),
    [
        ({}, "203.0.113.5", "ws://203.0.113.5:7042"),
        ({"tls_cert": "a.pem"}, "2001:db8::5", "wss://[2001:db8::5]:7042"),
        ({"public_url": "wss://x.example/{address}/{port}/"}, "n1", "wss://x.example/n1/7042"),
        ({"public_url": "wss://x.example/hosts/a"}, "", "wss://x.example/hosts/a"),
        ({}, "", None),
    ],
)
def test_the_public_url_is_filled_in_from_the_game_server(settings, address, url):
    server = GameServer(port=7042)
    server.address = address
    status = sidecar.GameServer.parse(server.answer("GET", "/gameserver", None)).status

    assert public_url(HostSettings(**settings), status) == url


def test_a_game_server_without_a_port_is_a_clear_error():
    with pytest.raises(UserError, match="has no port"):
        public_url(HostSettings(), sidecar.GameServerStatus(address="203.0.113.5"))


@pytest.mark.parametrize(
    "call",
    [
        ("GET", "/ready", None),
        ("POST", "/ready", None),
        ("PATCH", sidecar.COUNTER_PATH, {"countDiff": 1}),
        ("PATCH", sidecar.COUNTER_PATH, {"count_diff": "1"}),
        ("PUT", "/metadata/label", {"name": "a", "value": "b"}),
    ],
)
def test_the_stand_in_refuses_what_agones_would(call):
    with pytest.raises(AssertionError):
        GameServer().answer(*call)
    if SWAGGER:
        with pytest.raises(Exception, match=r"Agones has no|Failed validating"):
            SWAGGER.check(*call, {})
