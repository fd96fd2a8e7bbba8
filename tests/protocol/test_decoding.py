"""Whatever a client sends is either refused by name or safe for a room and its journal."""

import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hordehost_protocol.codecs import check_nesting, decode_client, decode_client_json, decode_host
from hordehost_protocol.commands import PLAYER_COMMANDS, Input, Pose, from_rows, to_rows
from hordehost_protocol.encoding import pack
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.events import stamp
from hordehost_protocol.messages import FROM_CLIENT, Digest
from hordehost_protocol.wire.units import Names

SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text()
VALUES = st.recursive(
    st.integers(0, 9) | SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=6,
)
SHAPES = st.sampled_from(list(FROM_CLIENT.by_code.values()))


def refused_or_journalled(decode, data):
    try:
        message = decode(data)
    except DecodeError as error:
        return 0 < len(str(error)) < 400 and bool(pack(str(error)))
    if type(message) not in PLAYER_COMMANDS:
        return type(message) in FROM_CLIENT.by_type
    rows = pack(to_rows([(0, message)]))
    return pack(to_rows(from_rows(msgpack.unpackb(rows)))) == rows


@given(st.binary(max_size=40))
def test_any_bytes(data):
    assert refused_or_journalled(decode_client, data)
    assert refused_or_journalled(decode_client_json, data)


@settings(max_examples=400)
@given(SHAPES, st.lists(VALUES, max_size=9))
def test_any_fields_of_a_known_message(row_type, values):
    named = {"type": row_type.name, **dict(zip(row_type.fields, values, strict=False))}

    assert refused_or_journalled(decode_client, msgpack.packb([row_type.code, *values]))
    assert refused_or_journalled(decode_client_json, json.dumps(named).encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"type": "inptu"}', "did you mean 'input'"),
        ('{"type": "input"}', "input.seq is required"),
        ('{"type": "input", "seq": 1, "mvoe_x": 1}', "did you mean 'move_x'"),
        ('{"type": "input", "seq": 1, "move_x": "1"}', "input.move_x: not a valid axis"),
        ('{"type": "input", "seq": 1, "yaw": NaN}', "not valid JSON"),
        ('{"type": "hello", "name": "two\\nlines"}', "hello.name"),
        ('{"type": "request", "seq": 1, "action": "a", "args": {"n": 1' + "0" * 30 + "}}", "large"),
        ('{"type": "request", "args": ' + "[" * 50 + "]" * 50 + "}", "nested more than 16"),
        ('{"type": "request", "args": {"a": [' + "0," * 5000 + "0]}}", "more than 4,096 values"),
        ("[" * 60_000, "not valid JSON"),
    ],
    ids=range(10),
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(DecodeError, match=cause):
        decode_client_json(text.encode())


def test_json_may_write_a_whole_number_with_a_decimal_point():
    """Some engines have only floats, and write back what they parsed."""
    written = decode_client_json(b'{"type": "input", "seq": 7.0, "tick": 60.0}')

    assert (written.seq, written.tick, type(written.seq)) == (7, 60, int)


def test_what_a_later_version_adds_is_ignored():
    assert decode_host(msgpack.packb([99, "new"])) is None
    assert decode_host(msgpack.packb([3, 40, 7, "new"])) == Digest(40, 7)
    assert stamp([[9999], [1, 5, "new"]], seq=9, tick=20, tick_rate=20, names=Names()) == [
        {"seq": 9, "tick": 20, "t": 1.0, "event": "arrived", "id": 5}
    ]


EDGES = [
    sign * (limit + step)
    for limit in (0, 32, 2**8, 2**15, 2**16, 2**31)
    for step in (-1, 0, 1)
    for sign in (1, -1)
]


@pytest.mark.parametrize("valid", [Input(1), Pose(1, (0, 0, 0), 0)], ids=["input", "pose"])
def test_controls_skip_the_check_of_nesting_and_still_take_just_what_is_valid(valid):
    row_type = FROM_CLIENT.by_type[type(valid)]
    odd = [*EDGES, True, 1.0, None, "1", [0, 0], [0, 0, True], *([0, 0, cm] for cm in EDGES)]
    odd += [b"1", float("nan"), 2**63, {}]
    rows = [[*valid, 0][:count] for count in range(len(valid) + 2)]
    rows += [[*valid[:at], value, *valid[at + 1 :]] for at in range(len(valid)) for value in odd]

    def checked_fully(row):
        check_nesting(msgpack.unpackb(pack(row)))
        return row_type.validate(row)

    def outcome(read, given):
        try:
            return repr(read(given))
        except DecodeError:
            return None

    for row in rows:
        assert outcome(decode_client, pack([row_type.code, *row])) == outcome(checked_fully, row)
    assert outcome(decode_client, pack([row_type.code, *valid]) + b"\0") is None
