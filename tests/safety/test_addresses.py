"""Which pages may connect, and who a client is taken to be."""

import pytest

from hordehost_server.config.origins import origin_pattern
from hordehost_server.transport.addresses import Addresses, address_group, parse
from hordehost_server.transport.origins import Origins


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        (None, "anything.example", True),
        ("http://127.0.0.1:7420", "127.0.0.1:7420", True),
        ("http://localhost:7420", "127.0.0.1:7420", True),
        ("http://[::1]:7420", "[::1]:7420", True),
        ("http://192.0.2.1:7420", "192.0.2.1:7420", True),
        ("http://localhost:3000", "localhost:7420", False),
        ("http://rebound.example:7420", "rebound.example:7420", False),
        ("https://other.example", "127.0.0.1:7420", False),
        ("null", "127.0.0.1:7420", False),
        ("http://[", "", False),
    ],
)
def test_an_open_host_lets_in_only_pages_that_it_surely_served(origin, host, allowed):
    assert Origins([], needs_tickets=False).allows(origin, host, secure=False) is allowed


def test_a_host_with_a_key_knows_its_own_pages_under_any_name():
    origins = Origins([], needs_tickets=True)

    assert origins.allows("https://play.example", "play.example", secure=False)
    assert not origins.allows("http://play.example", "play.example", secure=True)
    assert not origins.allows("https://play.example:8443", "play.example", secure=False)


@pytest.mark.parametrize(
    ("typed", "allowed", "refused"),
    [
        ("HTTPS://Game.example:443/play/", "https://game.example", "https://game.example.net"),
        ("https://*.game.example", "https://a.game.example", "https://agame.example"),
        ("http://localhost:*", "http://127.0.0.1:5173", "http://localhost.example:80"),
        ("http://[::1]:3000", "http://[::1]:3000", "http://1:3000"),
        ("capacitor://localhost", "capacitor://localhost", "null"),
    ],
)
def test_an_allowed_site_means_what_was_typed_and_no_more(typed, allowed, refused):
    origins = Origins([origin_pattern(typed)], needs_tickets=True)

    assert origins.allows(allowed, "host", secure=False)
    assert not origins.allows(refused, "host", secure=False)


def test_a_page_from_a_host_that_died_may_follow_its_room():
    origins = Origins([], needs_tickets=False)
    origins.remember(["wss://a.example/hosts/1", "ws://127.0.0.1:7420"])
    origins.remember([])

    assert origins.allows("https://a.example", "b.example", secure=False)
    assert origins.allows("http://localhost:7420", "127.0.0.1:7421", secure=False)


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.9", ["198.51.100.1"], "192.0.2.9"),
        ("10.0.0.1", ["198.51.100.1"], "198.51.100.1"),
        ("10.0.0.1", ["127.0.0.1, 198.51.100.1:4000", "10.0.0.2"], "198.51.100.1"),
        ("::ffff:10.0.0.1", ["[2001:db8::1]:4000"], "2001:db8::1"),
        ("10.0.0.1", ["198.51.100.1, nonsense"], "10.0.0.1"),
        ("10.0.0.1", [], "10.0.0.1"),
    ],
)
def test_a_forwarded_address_is_believed_only_from_a_named_proxy(peer, forwarded, client):
    assert str(Addresses(1, ["10.0.0.0/8"]).behind(parse(peer), forwarded)) == client


def test_one_ipv6_network_is_one_address_and_loopback_is_none():
    same = {address_group(parse(text)) for text in ("2001:db8::1", "2001:db8::f:2")}

    assert len(same) == 1 and address_group(parse("2001:db8:0:1::1")) not in same
    assert address_group(parse("::ffff:127.0.0.1")) is address_group(parse("::1")) is None


def test_an_address_may_join_in_a_burst_and_then_once_a_second():
    addresses = Addresses(64, [])

    assert [addresses.joins.spend("a") for _ in range(129)] == [True] * 128 + [False]
    assert addresses.joins.spend("b") and all(addresses.joins.spend(None) for _ in range(200))
    addresses.refill(1.0)
    assert [addresses.joins.spend("a") for _ in range(2)] == [True, False]
