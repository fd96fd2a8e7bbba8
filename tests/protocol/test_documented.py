"""The protocol's pages and vectors, against the code and against the decoder printed in them."""

import json
import re
from pathlib import Path

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hordehost_protocol.codecs import code_of, decode_client, decode_client_json, decode_host
from hordehost_protocol.messages import FROM_CLIENT, FROM_HOST, Digest, Frame, Snapshot
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from hordehost_server.replication.state_encoder import StateEncoder
from hordehost_tools.docs import protocol, vectors, views

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
VECTORS = json.loads((ROOT / vectors.PAGE).read_text(encoding="utf-8"))
PRINTED = {}
exec("\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)), PRINTED)


@pytest.mark.parametrize("page", [protocol, vectors], ids=lambda page: page.PAGE.name)
def test_a_generated_page_is_up_to_date(page):
    assert (ROOT / page.PAGE).read_text(encoding="utf-8") == page.render(), "run `make docs`"


def test_the_vectors_have_every_message():
    assert {v["json"]["type"] for v in VECTORS["from_client"]} == set(FROM_CLIENT.by_name)
    in_views = json.loads((ROOT / views.PAGE).read_text(encoding="utf-8"))
    codes = {code_of(bytes.fromhex(v["msgpack"])) for v in [*VECTORS["from_host"], *in_views]}
    assert codes == {shape.code for shape in FROM_HOST.by_name.values()}


def test_the_guide_names_every_state_and_refusal():
    source = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py"))
    codes = set(re.findall(r'Refus(?:al|ed)\(\s*"(\w+)"', source))

    assert len(codes) > 10
    assert [code for code in codes if f"`{code}`" not in GUIDE] == []
    for states in (state.ENEMY_STATES, state.PLAYER_STATES):
        assert ", ".join(f"`{name}`" for name in states) in GUIDE


@pytest.mark.parametrize(
    "vector", VECTORS["from_client"], ids=lambda vector: vector["json"]["type"]
)
def test_both_forms_of_a_clients_message_mean_the_same(vector):
    packed, text = bytes.fromhex(vector["msgpack"]), json.dumps(vector["json"]).encode()

    assert decode_client(packed) == decode_client_json(text)


def test_the_replica_follows_the_stream_as_its_json_form_spells_it_out():
    welcome, *stream = VECTORS["from_host"]
    replica = Replica(welcome["json"]["scenario"])
    for vector in stream:
        message, named = decode_host(bytes.fromhex(vector["msgpack"])), vector["json"]
        if isinstance(message, Snapshot):
            replica.load(message)
        elif isinstance(message, Frame):
            assert replica.advance(message) == named["events"]
        elif isinstance(message, Digest):
            assert replica.answer(message) == (message.tick, message.checksum, None)
        if "enemies" in named:
            assert list(replica.enemies.values()) == named["enemies"]
            assert state.players(replica.table, replica.seats) == named["players"]
            assert replica.acks == named.get("acks", message.acks)
    assert replica.player_names == {0: "First", 1: "Zoë"}


def test_the_printed_decoder_and_checksum_agree_with_every_digest():
    seats, spots, wave, digests = VECTORS["from_host"][0]["json"]["scenario"]["seats"], {}, 0, 0
    for vector in VECTORS["from_host"]:
        events = []
        match msgpack.unpackb(bytes.fromhex(vector["msgpack"])):
            case [2, _, _, _, _, events, spawns, cells]:
                table = np.frombuffer(cells, "<i4").reshape(-1, 11).tolist()
                events += [[0, *spawn] for spawn in spawns]
            case [0, _, _, events, _, cells, motion] if cells is not None:
                PRINTED["advance"](table, cells, motion)
            case [0, _, _, events, *_]:
                pass
            case [3, _, expected]:
                enemies = [[*row[:2], *spots[row[0]], *row[4:7]] for row in table[seats:] if row[0]]
                assert PRINTED["checksum"](enemies, [wave]) == expected
                digests += bool(enemies)
        spots |= {event[1]: event[3] for event in events if event[0] == 0}
        wave = next((event[3] for event in events if event[0] == 17), wave)
    assert digests >= 2


@given(st.integers(0, 2**32), st.sampled_from([1, 4, 300, 10**7]))
def test_any_run_of_tables_is_decoded_exactly(seed, stride):
    random, encoder = np.random.default_rng(seed), StateEncoder()
    table, ours, printed = np.zeros((0, state.SHOWN_COLUMNS), np.int32), state.empty_table(), []
    for _ in range(12):
        table = np.concatenate([table, np.zeros((random.integers(4), table.shape[1]), np.int32)])
        table[:, state.X :] += random.integers(-stride, stride + 1, (len(table), 4), np.int32)
        rewritten = random.random((len(table), state.X)) < 0.2
        table[:, : state.X][rewritten] = random.choice([0, 1, 9, 2**31 - 1], rewritten.sum())

        cells, motion = encoder.encode(table)
        ours = state.advance(ours, cells, motion)
        PRINTED["advance"](printed, cells, motion)

        assert ours.tolist() == printed
        assert [row[:8] for row in printed if row[0]] == [row for row in table.tolist() if row[0]]


def test_steady_motion_costs_a_byte_an_enemy():
    table, encoder = np.ones((100, state.SHOWN_COLUMNS), np.int32), StateEncoder()
    for tick in range(5):
        table[:, state.X] = np.rint(np.linspace(-26.3, 26.3, 100) * tick)
        cells, motion = encoder.encode(table)

    assert len(cells) + len(motion) == 101
