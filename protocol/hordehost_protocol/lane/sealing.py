"""One direction's datagrams, sealed with AES_128_CBC_HMAC_SHA_256 of RFC 7518, section 5.2.

A datagram is a header, the ciphertext and the tag. The header is the associated data, and ends in a
counter. The IV does not travel: it is the encrypted counter, as in NIST SP 800-38A, appendix C.
"""

from hmac import compare_digest

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

KEY_BYTES = 32
"""The MAC's 16, and then the cipher's."""
ID_BYTES = 4
"""A lane's id starts the header of its client's datagrams."""
COUNTER_BYTES, BLOCK_BYTES, TAG_BYTES = 3, 16, 16
DATAGRAM_BYTES_MAX = 1200
REPLAY_WINDOW = 64

_WHOLE_WINDOW = (1 << REPLAY_WINDOW) - 1
_PADDING = [bytes([count]) * count for count in range(BLOCK_BYTES + 1)]


def _primitives(key: bytes) -> tuple[HMAC, algorithms.AES128]:
    return HMAC(key[:16], SHA256()), algorithms.AES128(key[16:])


class Sealer:
    __slots__ = ("_encrypt", "_header_bits", "_last_block", "_new_mac", "_prefix", "counter")

    def __init__(self, key: bytes, prefix: bytes) -> None:
        """`prefix` goes before the counter in each header."""
        mac, aes = _primitives(key)
        self.counter = 0
        """Of the last datagram."""
        self._prefix, self._new_mac = prefix, mac.copy
        self._header_bits = (8 * (len(prefix) + COUNTER_BYTES)).to_bytes(8)
        self._encrypt = Cipher(aes, modes.CBC(bytes(BLOCK_BYTES))).encryptor().update
        self._last_block = 0

    def seal(self, plaintext: bytes) -> bytes:
        """Raises `OverflowError` rather than use a counter twice."""
        self.counter = counter = self.counter + 1
        header = self._prefix + counter.to_bytes(COUNTER_BYTES)
        # A new context would cost more than all the rest. This one chains each block to the last
        # that it gave out, so cancelling that makes its next block the encrypted counter: the IV.
        first = (counter ^ self._last_block).to_bytes(BLOCK_BYTES)
        padding = _PADDING[BLOCK_BYTES - len(plaintext) % BLOCK_BYTES]
        iv_and_ciphertext = self._encrypt(first + plaintext + padding)
        self._last_block = int.from_bytes(iv_and_ciphertext[-BLOCK_BYTES:])
        mac = self._new_mac()
        mac.update(header + iv_and_ciphertext + self._header_bits)
        return header + iv_and_ciphertext[BLOCK_BYTES:] + mac.finalize()[:TAG_BYTES]


class Opener:
    __slots__ = (
        *("_decrypt", "_encrypt_block", "_header_bits", "_header_bytes", "_new_mac", "_sizes"),
        *("_missing", "counter", "lost"),
    )

    def __init__(self, key: bytes, prefix_bytes: int) -> None:
        mac, aes = _primitives(key)
        self.counter = 0
        """The highest that has been opened."""
        self.lost = 0
        """How many of the 64 counters up to that one have not come."""
        self._missing = 0
        """Bit n stands for `counter - n`."""
        self._new_mac = mac.copy
        self._header_bytes = header_bytes = prefix_bytes + COUNTER_BYTES
        self._header_bits = (8 * header_bytes).to_bytes(8)
        least = header_bytes + BLOCK_BYTES + TAG_BYTES
        self._sizes = range(least, DATAGRAM_BYTES_MAX + 1, BLOCK_BYTES)
        self._encrypt_block = Cipher(aes, modes.ECB()).encryptor().update
        self._decrypt = Cipher(aes, modes.CBC(bytes(BLOCK_BYTES))).decryptor().update

    def open(self, datagram: bytes) -> bytes | None:
        """The plaintext. None, with nothing changed, unless the datagram is whole, true and new."""
        if len(datagram) not in self._sizes:
            return None
        header = datagram[: self._header_bytes]
        counter = int.from_bytes(header[-COUNTER_BYTES:])
        age = self.counter - counter
        if age >= 0 and not self._missing >> age & 1:
            return None
        iv = self._encrypt_block(counter.to_bytes(BLOCK_BYTES))
        iv_and_ciphertext = iv + datagram[self._header_bytes : -TAG_BYTES]
        mac = self._new_mac()
        mac.update(header + iv_and_ciphertext + self._header_bits)
        if not compare_digest(mac.finalize()[:TAG_BYTES], datagram[-TAG_BYTES:]):
            return None
        # Decrypting the IV as a block chains the next one to it, whatever the context had last.
        padded = self._decrypt(iv_and_ciphertext)
        count = padded[-1]
        if not (0 < count <= BLOCK_BYTES and padded.endswith(_PADDING[count])):
            return None
        if age == -1 and not self._missing:
            self.counter = counter
        else:
            self._note(counter, age)
        return padded[BLOCK_BYTES:-count]

    def _note(self, counter: int, age: int) -> None:
        if age >= 0:
            self._missing ^= 1 << age
        else:
            shift = min(-age, REPLAY_WINDOW)
            skipped = (1 << shift) - 2
            self.counter, self._missing = (
                counter,
                (self._missing << shift | skipped) & _WHOLE_WINDOW,
            )
        self.lost = self._missing.bit_count()
