"""What a datagram holds once it is opened. A packet may also be a websocket message."""

from struct import Struct

# The first byte. Below these it starts a packet, and is how many of 64 datagrams its sender missed.
PROBE, CHALLENGE, ECHO = 0x80, 0x81, 0x82
ON_WEBSOCKET = 0xC1
"""It starts a packet on the websocket. No msgpack starts with it."""
TOKEN_BYTES = 8
"""What follows `CHALLENGE` and `ECHO`."""

PACKET_HEAD = Struct(">BI")
"""The first byte, and `ack << 8 | the mask's length`. The mask and the chunks follow.

All chunks below `ack` have come. Bit n of the little-endian mask says that `ack + n` has.
"""
CHUNK_HEAD = Struct(">IH")
"""`number << 8 | after`, and the flags with the length. Length 0 is the rest of the packet.

The chunk follows chunk `number - after`, or none if `after` is 0.
"""
MORE, UNORDERED, LENGTH = 0x8000, 0x4000, 0x3FFF
"""With `MORE`, the message goes on in the next chunk. Nothing follows an `UNORDERED` chunk."""

WINDOW = 256
"""A datagram's chunks are numbered less than this far above the receiver's ack."""
CHUNKS_BYTES_MAX = 1130
"""Of one packet. With the longest header and mask, it is sealed in 1,191 bytes."""
CHUNK_BYTES_MAX = 1120
"""Without its head. A chunk with `MORE` has just this many."""
SPLIT_BYTES_MAX = 8 * CHUNK_BYTES_MAX
"""A longer message is one chunk, which only the websocket carries."""
