"""The cipher, against RFC 7518's own vector, and what a receiver drops."""

import hmac
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from hordehost_protocol.lane.sealing import Opener, Sealer

KEY = bytes(range(32))


def by_the_rfc(key, iv, plaintext, associated, pad=True):
    """Section 5.2.2.1, step by step."""
    padder = PKCS7(128).padder()
    padded = padder.update(plaintext) + padder.finalize() if pad else plaintext
    ciphertext = Cipher(algorithms.AES(key[16:]), modes.CBC(iv)).encryptor().update(padded)
    signed = associated + iv + ciphertext + (8 * len(associated)).to_bytes(8)
    return ciphertext + hmac.digest(key[:16], signed, "sha256")[:16]


def datagram_by_the_rfc(prefix, counter, plaintext, pad=True):
    header = prefix + counter.to_bytes(3)
    iv = Cipher(algorithms.AES(KEY[16:]), modes.ECB()).encryptor().update(counter.to_bytes(16))
    return header + by_the_rfc(KEY, iv, plaintext, header, pad)


def test_the_steps_that_these_tests_trust_give_the_vector_of_appendix_b1():
    plaintext = (
        b"A cipher system must not be required to be secret, and it must be able to fall into the"
        b" hands of the enemy without inconvenience"
    )
    iv = bytes.fromhex("1af38c2dc2b96ffdd86694092341bc04")

    sealed = by_the_rfc(KEY, iv, plaintext, b"The second principle of Auguste Kerckhoffs")

    assert sealed.hex() == (
        "c80edfa32ddf39d5ef00c0b468834279a2e46a1b8049f792f76bfe54b903a9c9"
        "a94ac9b47ad2655c5f10f9aef71427e2fc6f9b3f399a221489f16362c7032336"
        "09d45ac69864e3321cf82935ac4096c86e133314c54019e8ca7980dfa4b9cf1b"
        "384c486f3a54c51078158ee5d79de59fbd34d848b3d69550a67646344427ade5"
        "4b8851ffb598f7f80074b9473c82e2db652c3fa36b0a7c5b3219fab3a30bc1c4"
    )


@pytest.mark.parametrize("prefix", [b"", b"lane"])
def test_contexts_that_are_kept_alive_seal_and_open_as_the_rfc_does(prefix):
    chance, sealer, opener = random.Random(1), Sealer(KEY, prefix), Opener(KEY, len(prefix))
    plaintexts = [chance.randbytes(size) for size in [*range(1, 50), 1167]]

    sealed = [(sealer.seal(plaintext), plaintext) for plaintext in plaintexts]

    for counter, (datagram, plaintext) in enumerate(sealed, 1):
        assert datagram == datagram_by_the_rfc(prefix, counter, plaintext)
    chance.shuffle(sealed)
    assert all(opener.open(datagram) == plaintext for datagram, plaintext in sealed)


def test_a_datagram_with_any_bit_changed_or_any_other_length_is_dropped_and_changes_nothing():
    datagram, opener = Sealer(KEY, b"lane").seal(bytes(40)), Opener(KEY, 4)
    whole = int.from_bytes(datagram)
    changed = [(whole ^ 1 << bit).to_bytes(len(datagram)) for bit in range(8 * len(datagram))]
    resized = [(datagram + bytes(2000))[:size] for size in range(2000) if size != len(datagram)]

    assert {opener.open(each) for each in changed + resized} == {None}
    assert opener.open(datagram) == bytes(40)


@pytest.mark.parametrize(
    "padded", [bytes(16), bytes(15) + b"\x02", b"\x11" * 32, b"\x10" * (1168 + 16)]
)
def test_a_true_tag_does_not_excuse_bad_padding_or_too_many_bytes(padded):
    assert Opener(KEY, 0).open(datagram_by_the_rfc(b"", 1, padded, pad=False)) is None


def test_each_counter_opens_once_unless_it_is_a_window_late():
    chance, sealer, opener = random.Random(2), Sealer(KEY, b""), Opener(KEY, 0)
    sealed = {counter: sealer.seal(b"x") for counter in range(1, 2000)}
    sealed[0], opened = datagram_by_the_rfc(b"", 0, b"x"), {0}
    for _ in range(1500):
        highest = max(opened)
        step = chance.choices([1, chance.randint(-70, 3), 100], [30, 69.7, 0.3])[0]
        counter = min(max(highest + step, 0), 1999)
        is_new = counter not in opened and counter > highest - 64

        assert (opener.open(sealed[counter]) == b"x") == is_new

        opened |= {counter} if is_new else set()
        window = range(max(0, max(opened) - 63), max(opened))
        assert opener.lost == sum(each not in opened for each in window)


def test_a_counter_is_never_used_twice():
    sealer = Sealer(KEY, b"")
    sealer.counter = 2**24 - 1

    with pytest.raises(OverflowError):
        sealer.seal(b"x")
