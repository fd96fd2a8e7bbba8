"""What a ticket must be, and which keys a host believes."""

import hmac
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from hypothesis import given
from hypothesis import strategies as st
from jwt.utils import base64url_encode

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_server.room.peer import Ticket
from hordehost_server.transport.tickets import BadTicket, Tickets, pem_keys
from tests.rig.keys import SECRET, private_pem, public_pem, ticket

KEYED = Tickets(HostSettings(ticket_secret=SECRET))


def signed(key=SECRET, algorithm="HS256", **changes):
    claims = {"sub": "ann", "aud": "hordehost", "exp": time.time() + 600} | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm)


def test_a_ticket_carries_its_player_room_role_and_name():
    claims = ("steam:7", "den", "spectator", "Zoë")

    assert KEYED.verify(ticket(*claims)) == (*claims, None)
    plain = KEYED.verify(signed(iss="studio", iat=time.time() + 99))
    assert plain == ("ann", None, "player", None, None)


@pytest.mark.parametrize(
    ("make", "code", "reason"),
    [
        (lambda: None, "ticket_required", "with a ticket"),
        (lambda: signed(exp=time.time() - 60), "ticket_expired", "expired"),
        (lambda: signed(exp=None), "bad_ticket", "needs sub, exp"),
        (lambda: signed(exp=time.time() * 1000), "bad_ticket", "in seconds"),
        (lambda: signed(nbf=time.time() + 600), "bad_ticket", "not valid yet"),
        (lambda: signed(aud="the-shop"), "bad_ticket", '"aud": "hordehost"'),
        (lambda: signed(aud=None), "bad_ticket", '"aud": "hordehost"'),
        (lambda: signed(sub=7), "bad_ticket", "text for its sub"),
        (lambda: signed(role="admin"), "bad_ticket", "role: is not allowed; choose from bot, p"),
        (lambda: signed(room="my room"), "bad_ticket", "room: may not contain a space; use"),
        (lambda: signed(room="-r"), "bad_ticket", "room: may not start with '-'"),
        (lambda: signed(name="A\nB"), "bad_ticket", "name: may not contain a line break"),
        (lambda: signed(name="A" * 33), "bad_ticket", "name: may have at most 32 characters"),
        (lambda: signed(room=""), "bad_ticket", "room"),
        (lambda: signed(name="a\nb"), "bad_ticket", "name"),
        (lambda: signed("another secret, just as long as the first"), "bad_ticket", "not signed"),
        (lambda: signed(None, "none"), "bad_ticket", "not signed"),
    ],
)
def test_a_faulty_ticket_is_refused_with_its_fault(make, code, reason):
    with pytest.raises(BadTicket, match=reason) as refused:
        KEYED.verify(make())

    assert refused.value.message.code == code


@given(st.sampled_from(["sub", "exp", "nbf", "aud", "room", "role", "name"]), st.data())
def test_no_claim_makes_the_check_itself_fail(claim, data):
    odd = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
    value = data.draw(odd | st.lists(odd, max_size=2) | st.dictionaries(st.just("a"), odd))

    try:
        assert isinstance(KEYED.verify(signed(**{claim: value})), Ticket)
    except BadTicket as rejection:
        assert str(rejection)


def test_any_of_a_files_public_keys_will_do_so_that_keys_can_be_rotated(tmp_path):
    keys = [
        ed25519.Ed25519PrivateKey.generate(),
        ec.generate_private_key(ec.SECP256R1()),
        ec.generate_private_key(ec.SECP256R1()),
        rsa.generate_private_key(65537, 2048),
    ]
    public, private = tmp_path / "public.pem", tmp_path / "private.pem"
    public.write_bytes(b"".join(map(public_pem, keys)).replace(b"\n", b"\r\n"))
    tickets = Tickets(HostSettings(ticket_public_key=public))

    for key in keys:
        private.write_bytes(private_pem(key))
        (signer,) = pem_keys(private, private=True)
        assert tickets.verify(signer.sign(Ticket("ann"), 60)).player == "ann"
    with pytest.raises(BadTicket, match="not signed"):
        tickets.verify(signed(ed25519.Ed25519PrivateKey.generate(), "EdDSA"))


def test_a_public_key_is_never_taken_for_a_shared_secret(tmp_path):
    pem = public_pem(ed25519.Ed25519PrivateKey.generate())
    (path := tmp_path / "public.pem").write_bytes(pem)
    body = signed().rpartition(".")[0].encode()
    forged = b"%s.%s" % (body, base64url_encode(hmac.digest(pem, body, "sha256")))

    with pytest.raises(BadTicket, match="not signed"):
        Tickets(HostSettings(ticket_public_key=path)).verify(forged.decode())
    with pytest.raises(UserError, match="give that as --ticket-public-key"):
        Tickets(HostSettings(ticket_secret=pem.decode()))


def test_a_private_or_weak_key_is_refused_at_the_start(tmp_path):
    weak, path = rsa.generate_private_key(65537, 1024), tmp_path / "key.pem"
    for pem, fault in [(private_pem(weak), "no public key"), (public_pem(weak), "2,048 bits")]:
        path.write_bytes(pem)
        with pytest.raises(UserError, match=fault):
            Tickets(HostSettings(ticket_public_key=path))


@pytest.mark.parametrize(
    "reach", [{"host": "0.0.0.0"}, {"host": "::"}, {"public_url": "wss://a.example"}]
)
def test_a_host_that_other_machines_can_reach_needs_a_key_or_open(reach):
    with pytest.raises(UserError, match="--open"):
        Tickets(HostSettings(**reach))

    assert Tickets(HostSettings(**reach, open=True)).verify(None) is None
    assert Tickets(HostSettings(**reach, ticket_secret=SECRET)).required


def test_a_ticket_that_a_host_issues_is_good_nowhere_else():
    issued = KEYED.issue(Ticket("admin"), 60)

    assert KEYED.verify(issued).player == "admin"
    with pytest.raises(BadTicket, match="not signed"):
        Tickets(HostSettings(ticket_secret=SECRET)).verify(issued)
