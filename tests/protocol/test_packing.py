"""What a game hands over to be sent."""

import enum
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest

from hordehost_protocol.encoding import pack


@pytest.mark.parametrize("value", ["hat", 7, 0.5])
def test_a_games_own_kind_of_text_or_number_is_sent_as_the_plain_one(value):
    own = type("Own", (type(value),), {"__str__": lambda _: "only for show"})(value)
    member = enum.Enum("Choice", {"ONLY": value}, type=type(value)).ONLY

    for each in own, member, np.array([value])[0]:
        assert pack({each: [each]}) == msgpack.packb({value: [value]})


def test_what_cannot_be_sent_is_named():
    with pytest.raises(TypeError, match="cannot send a complex"):
        pack([1j])


def test_a_call_in_the_middle_of_another_spoils_neither():
    """As when the recording's thread gets its turn while the loop's is in the hook."""
    inner = SimpleNamespace(tolist=lambda: pack(["inner"] * 100))

    assert pack(["a", inner, "b"]) == msgpack.packb(["a", msgpack.packb(["inner"] * 100), "b"])
