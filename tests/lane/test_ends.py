"""A lane's two ends on a bad line."""

import json
from contextlib import suppress
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane import packets
from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.lane.host import MOTION_CODE, HostLane
from hordehost_protocol.lane.sealing import Sealer
from hordehost_tools.docs import lane as vectors
from hordehost_tools.docs.lane import OFFER
from tests.lane.pair import Pair, frame, motion


def ordered(messages):
    return [each for each in messages if each[1] != MOTION_CODE]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_line_does_each_message_comes_once_and_after_those_it_follows(seed):
    pair = Pair(seed, loss=[0, 0.05, 0.2, 0.4][seed % 4], jitter_s=[0.015, 0.07][seed % 2])
    chance, from_host, from_client = pair.random, [], []

    def some(kinds, sent):
        for _ in range(chance.choices([0, 1, 2, 300], [20, 40, 40, 0.2])[0]):
            size = chance.choices([10, 1114, 1115, 3000, 8954, 8955], [300, 2, 2, 2, 1, 1])[0]
            sent.append(chance.choice(kinds)(len(sent), size))
            yield sent[-1]

    for _ in range(600):
        pair.tick([*some([frame, motion], from_host)], [*some([frame], from_client)])
        if chance.random() < 0.01:
            chance.choice([pair.up, pair.down]).dark_until = pair.now + chance.uniform(0.2, 3)
        if chance.random() < 0.005:
            pair.address += "'"
    pair.up.loss = pair.down.loss = 0
    pair.idle(120)

    assert pair.at_host == from_client
    assert ordered(pair.at_client) == ordered(from_host)
    assert sorted(pair.at_client) == sorted(from_host)
    place, latest = {message: n for n, message in enumerate(pair.at_client)}, -1
    for message in from_host:
        assert place[message] > latest
        latest = latest if message[1] == MOTION_CODE else place[message]
    assert pair.host.is_up and pair.client.is_up


def test_at_5_percent_loss_a_loss_costs_one_tick():
    pair = Pair(loss=0.05).idle(2)

    gaps_ms = np.diff(pair.play(600).arrivals) * 1000

    assert np.mean(gaps_ms > 200) < 0.001
    assert np.percentile(gaps_ms, 99) <= 130
    assert pair.host.fallbacks == 0


def test_a_clean_line_gets_one_datagram_a_tick_with_about_40_bytes_of_the_lanes_own():
    pair = Pair().play(5)
    pair.down.datagrams.clear()
    sizes = iter(range(200))

    pair.play(10, lambda: next(sizes))

    payload = len(frame(0)) + mean(len(motion(0, size)) for size in range(200))
    assert len(pair.down.datagrams) == 200
    assert mean(pair.down.datagrams) - payload < 45


def test_a_view_that_keeps_to_the_budget_fills_one_datagram_a_tick():
    pair = Pair().play(5)
    pair.down.datagrams.clear()

    pair.play(10, lambda: pair.host.congestion.budget - len(frame(0) + motion(0, 0)))

    assert len(pair.down.datagrams) == 200
    assert 1050 < min(pair.down.datagrams) <= max(pair.down.datagrams) <= 1200


@pytest.mark.parametrize("blocked", [["up"], ["down"], ["up", "down"]], ids=" and ".join)
def test_both_ends_fall_back_within_a_second_and_return_when_datagrams_do(blocked):
    pair = Pair().play(2)
    for name in blocked:
        getattr(pair, name).datagram_bytes_max = 0

    pair.play(1)
    assert not (pair.host.is_up or pair.client.is_up)
    pair.play(20)
    assert (pair.host.fallbacks, pair.client.fallbacks) == (1, 1)
    assert max(np.diff(pair.arrivals)) < 1

    pair.up.datagram_bytes_max = pair.down.datagram_bytes_max = 1200
    pair.play(2.5)
    assert pair.host.is_up and pair.client.is_up


def test_an_idle_lane_stays_up():
    pair = Pair(loss=0.05).idle(60)

    assert pair.host.is_up and pair.host.fallbacks == pair.client.fallbacks == 0


def test_a_lane_that_passes_only_short_datagrams_is_tried_ever_more_rarely():
    pair = Pair()
    pair.down.datagram_bytes_max = 500

    pair.play(120, lambda: 1000)

    assert pair.host.fallbacks <= 11
    assert len(pair.at_client) > 2 * 20 * 117


def test_a_new_address_is_used_after_a_round_trip_and_play_hardly_pauses():
    pair = Pair().play(2)
    pair.address = "mobile"

    pair.play(2)

    assert (pair.host.address, pair.host.fallbacks) == ("mobile", 0)
    assert max(np.diff(pair.arrivals)) < 0.55


def test_an_address_that_has_not_echoed_gets_fewer_bytes_than_came_from_it():
    pair = Pair().play(2)
    sealer, received = Sealer(OFFER.client_key, OFFER.id), 0
    sealer.counter = 10**6
    guess, empty = bytes([packets.ECHO]) + bytes(8), packets.PACKET_HEAD.pack(0, 0)

    for plaintext in [bytes([packets.PROBE]), guess, empty] * 40:
        received += len(datagram := sealer.seal(plaintext))
        pair.host.receive_datagram(datagram, "another", pair.now)
        pair.tick([frame(0, 1000)])

    sizes = [size for address, size in pair.sent_to if address == "another"]
    assert set(sizes) == {35} and sum(sizes) < received
    assert pair.host.address == "home"


def test_an_echo_counts_only_from_the_address_that_was_challenged():
    to_host, to_client = [], []
    client = ClientLane(OFFER, [].append, to_host.append)
    host = HostLane(OFFER, [].append, lambda _: to_client.append, bytes)
    client.poll(0)
    host.receive_datagram(to_host.pop(), "home", 0)
    client.receive_datagram(to_client.pop(), 0)

    host.receive_datagram(to_host.pop(), "another", 0)

    assert (host.is_up, host.address) == (False, None)


def test_on_a_full_line_the_budget_falls_to_fit_and_rises_again_afterwards():
    pair = Pair().play(2)
    pair.down.bytes_per_s = 8000

    def fill():
        return pair.host.congestion.budget

    pair.play(15, fill).down.datagrams.clear()
    fallbacks = pair.host.fallbacks
    pair.play(30, fill)
    assert 5000 < sum(pair.down.datagrams) / 30 < 8000
    assert pair.host.fallbacks == fallbacks and max(np.diff(pair.arrivals[-500:])) < 0.13

    pair.down.bytes_per_s = 10**6
    assert pair.play(20, fill).host.congestion.budget > 1000


def test_a_backlog_is_congestion_and_no_more_than_a_window_of_it_is_kept():
    pair = Pair().play(2)
    pair.black_out(100)

    pair.tick([frame(n, 1000) for n in range(100)])
    assert pair.host.is_congested
    pair.tick([frame(n, 1000) for n in range(5000)])

    assert len(pair.host._sender._unacked) <= packets.WINDOW


@pytest.mark.parametrize("seed", range(4))
def test_any_packet_is_read_or_refused_and_little_is_held(seed):
    pair = Pair(seed).play(1)
    chance, receiver, refused = pair.random, pair.host._receiver, 0

    def chunk():
        number = max(0, receiver.ack + chance.choice([-1, 0, 1, 2, chance.randrange(300)]))
        size = chance.choice([1, 5, 50, 1120, chance.randrange(1300)])
        flags = chance.choice([0, 0, packets.MORE, packets.UNORDERED, 0xC000])
        head = packets.CHUNK_HEAD.pack(number << 8 | chance.choice([0, 1, 2, 255]), flags | size)
        return head + bytes(size)

    for _ in range(3000):
        mask = chance.randbytes(chance.choice([0, 0, 0, 1, 40]))
        head = packets.PACKET_HEAD.pack(0xC1, chance.randrange(30) << 8 | len(mask))
        packet = bytearray(head + mask + b"".join(chunk() for _ in range(chance.randrange(4))))
        if chance.random() < 0.3:
            packet[chance.randrange(1, min(12, len(packet)))] = chance.randrange(256)
            del packet[chance.choice([len(packet), chance.randint(1, len(packet))]) :]
        try:
            pair.host.receive_websocket(bytes(packet), pair.now)
        except DecodeError:
            refused += 1
            receiver._partial = b""  # The connection would have ended.
        pair.host.flush(pair.now)

        assert len(receiver._held) < packets.WINDOW
        assert all(len(data) < packets.CHUNKS_BYTES_MAX for *_, data in receiver._held.values())
        assert len(receiver._partial) < packets.SPLIT_BYTES_MAX
    assert 500 < refused < 2500 and receiver.ack > 100


def test_any_sealed_bytes_are_read_or_refused():
    pair = Pair().play(1)
    to_host, to_client = Sealer(OFFER.client_key, OFFER.id), Sealer(OFFER.host_key, b"")
    to_host.counter = to_client.counter = 1000

    for first in range(256):
        for size in (0, 3, 4, 8, 9, 30):
            plaintext = bytes([first]) + pair.random.choice([bytes, pair.random.randbytes])(size)
            with suppress(DecodeError):
                pair.host.receive_datagram(to_host.seal(plaintext), "another", pair.now)
            with suppress(DecodeError):
                pair.client.receive_datagram(to_client.seal(plaintext), pair.now)

    assert pair.host.address == "home"


def test_the_vectors_are_up_to_date_and_show_a_fallback_and_a_return():
    text = (Path(__file__).parents[2] / vectors.PAGE).read_text()
    states = "".join(str(int(step["is_up"])) for step in json.loads(text)["dialogue"])

    assert text == vectors.render(), "run `make docs`"
    assert states.count("01") == 2 and states.count("10") == 1
