"""What a lane's keys and its proof of an address protect."""

import random

import pytest

from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.lane.host import HostLane
from hordehost_protocol.lane.packets import CHALLENGE, ECHO, PACKET_HEAD, PROBE
from hordehost_protocol.lane.sealing import Opener, Sealer
from hordehost_tools.docs.lane import OFFER
from tests.lane.pair import Pair, frame
from tests.lane.test_sealing import KEY, datagram_by_the_rfc


@pytest.mark.parametrize("start", [2**8 - 3, 2**16 - 3, 2**24 - 6])
def test_high_counters_seal_as_the_rfc_does_and_open_after_a_failure(start):
    sealer, opener = Sealer(KEY, b"lane"), Opener(KEY, 4)
    sealer.counter = start

    for counter in range(start + 1, start + 6):
        plaintext = bytes(counter % 40 + 1)
        badly_padded = datagram_by_the_rfc(b"lane", counter, bytes(32), pad=False)
        datagram = sealer.seal(plaintext)

        assert datagram == datagram_by_the_rfc(b"lane", counter, plaintext)
        assert [opener.open(each) for each in (badly_padded, datagram, datagram)] == [
            None,
            plaintext,
            None,
        ]


def test_a_datagram_that_is_reflected_to_its_sender_is_dropped_with_or_without_the_id():
    written = []
    client = ClientLane(OFFER, written.append, written.append)
    host = HostLane(OFFER, written.append, lambda _: written.append, bytes)
    client.poll(0)
    host.receive_datagram(written[0], "home", 0)
    probe, challenge = written

    for datagram in (probe, probe[len(OFFER.id) :]):
        assert client.receive_datagram(datagram, 1) is None
    for datagram in (challenge, OFFER.id + challenge):
        assert host.receive_datagram(datagram, "home", 1) is None
    assert written == [probe, challenge]


def test_a_token_proves_only_its_own_address_and_only_once():
    written = []
    host = HostLane(OFFER, [].append, lambda _: written.append, random.Random(1).randbytes)
    seal = Sealer(OFFER.client_key, OFFER.id).seal
    host.receive_datagram(seal(bytes([PROBE])), "home", 0)
    kind, *token = Opener(OFFER.host_key, 0).open(written[0])
    echo = bytes([ECHO, *token])
    host.receive_datagram(seal(echo), "home", 0)
    assert kind == CHALLENGE and host.is_up
    host.flush(1)

    host.receive_datagram(seal(echo), "home", 2)
    for now, address in enumerate(["home", "another"], 3):
        host.receive_datagram(seal(bytes([PROBE])), address, now)
        host.receive_datagram(seal(echo), address, now)

    assert (host.is_up, host.address) == (False, "home")


def test_packets_from_elsewhere_do_not_keep_a_stream_going_to_an_address_that_has_gone_quiet():
    pair = Pair().play(2)
    host, sealer = pair.host, Sealer(OFFER.client_key, OFFER.id)
    sealer.counter = 10**6

    for tick in range(40):
        now = pair.now + tick / 20
        if tick == 20:
            pair.sent_to.clear()
        all_acknowledged = PACKET_HEAD.pack(0, host._sender.count << 8)
        host.receive_datagram(sealer.seal(all_acknowledged), "another", now)
        host.send(frame(tick))
        host.flush(now)

    assert set(pair.sent_to) == {("another", 35)}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("id", b""), ("client_key", bytes(16)), ("host_key", "k" * 32), ("host_key", None)],
        *[("port", 0), ("port", 65536), ("port", "7420")],
    ],
)
def test_a_bad_offer_is_refused_by_the_name_of_its_field(field, value):
    with pytest.raises(DecodeError, match=f"^a lane's {field} must be"):
        ClientLane(OFFER._replace(**{field: value}), [].append, [].append)
