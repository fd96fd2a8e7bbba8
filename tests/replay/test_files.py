"""A recording verifies, names the first tick that does not, and is never trusted."""

import json
import random
import zlib

import pytest
from typer.testing import CliRunner

from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.errors import UserError
from hordehost_server.recording import container
from hordehost_server.recording.reading import read_recording
from hordehost_tools.cli import app
from hordehost_tools.replay.playback import Playback
from hordehost_tools.replay.verifying import Unverified, Verification
from tests.replay.recordings import change_commands, change_scenario, encoded, record_match, rewrite


def hordehost(*args):
    return CliRunner().invoke(app, list(map(str, args)))


def verified_ticks(*paths):
    return sum(1 for _ in Verification(read_recording(*paths)).ticks())


def fault_in(path):
    with pytest.raises(Unverified) as caught:
        verified_ticks(path)
    return caught.value


def test_a_replay_gives_the_events_and_the_hash_of_the_sim_that_it_recorded(tmp_path):
    file, first, second = (tmp_path / name for name in ("a.replay", "1.jsonl", "2.jsonl"))
    options = ("--seconds", 30, "--record", file, "--events", first, "--json")
    played = json.loads(hordehost("sim", "arena", *options).stdout)

    replayed = json.loads(hordehost("replay", file, "--events", second, "--json").stdout)

    assert (replayed["verified"], replayed["ticks"]) == (True, 600)
    assert replayed["state_hash"] == replayed["recorded_hash"] == played["state_hash"]
    assert first.read_text() == second.read_text() != ""


def test_the_command_names_the_first_tick_that_differs_and_fails(path):
    change_commands(path, 321, lambda rows: [*rows, [1, 2, []]])  # The second bot leaves.

    done = hordehost("replay", path, "--json")

    assert (done.exit_code, json.loads(done.stdout)["first_bad_tick"]) == (1, 321)
    assert "tick 321 differs" in str(done.exception) and "player_left" in str(done.exception)


def test_a_final_hash_binds_only_the_build_that_wrote_it(path):
    rewrite(path, "end", lambda end: end.update(state_hash="0"))
    assert "final state" in str(fault_in(path))

    rewrite(path, "end", lambda end: end.update(build="another"))
    assert verified_ticks(path) == 500


def test_a_torn_last_write_costs_only_its_own_segment(path):
    data = path.read_bytes()
    end = data.rindex(container.MARKER)
    last_segment = data.rindex(container.MARKER, 0, end)

    for size in (last_segment + 3, last_segment + 20, end - 1):
        path.write_bytes(data[:size])
        assert (verified_ticks(path), read_recording(path).end) == (400, None)


def test_a_file_that_is_cut_short_does_not_pass_for_the_whole_match(path):
    assert json.loads(hordehost("replay", path, "--json").stdout)["complete"]
    path.write_bytes(path.read_bytes()[:-500])

    figures = json.loads(hordehost("replay", path, "--json").stdout)

    assert (figures["verified"], figures["complete"]) == (True, False)
    assert "It has no end" in hordehost("replay", path).stdout


def test_no_output_is_dropped_or_written_over_another(path):
    clash = hordehost("sim", "arena", "--record", path, "--events", path)
    unused = hordehost("replay", path, "--view", "--events", path.with_suffix(".jsonl"))

    assert "--events and --record are both" in str(clash.exception)
    assert "leave out --view" in str(unused.exception) and verified_ticks(path) == 500


def test_a_lost_segment_is_named_and_the_rest_can_be_shown(path):
    parts = path.read_bytes().split(container.MARKER)
    parts[4] = parts[4][:50]
    path.write_bytes(container.MARKER.join(parts))

    assert str(fault_in(path)) == "tick 201 is missing; the recording lacks all up to 400"
    shown = [message.tick for message, *_ in Playback(read_recording(path)).play(199)]
    assert shown == [199, 200, *range(401, 501)]


def test_parts_join_in_any_order_but_not_with_another_rooms(path, tmp_path):
    data = path.read_bytes()
    cut = data.index(container.MARKER, len(data) // 2)
    (start := tmp_path / "start").write_bytes(data[:cut])
    (rest := tmp_path / "rest").write_bytes(data[cut:])
    record_match(other := tmp_path / "other", ticks=5)

    assert verified_ticks(rest, start, rest) == 500
    with pytest.raises(UserError, match="different rooms"):
        read_recording(path, other)


@pytest.mark.parametrize(
    "row",
    [[10**6, 0, [9999]], [-1, 0, [9999]], [0, 0, [9999, 0, 10**9]], [0, 999, []], "x"],
    ids=["seat", "admin", "axis", "code", "shape"],
)
def test_a_command_that_no_host_would_take_never_reaches_the_match(path, row):
    change_commands(path, 7, lambda _: [row])

    assert str(fault_in(path)).startswith("tick 7 cannot be played")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a recording"),
        (b"map: arena", "not a recording"),
        (encoded(type="room", format=2), "has format 2; this release reads up to 1"),
        (container.MARKER + zlib.compress(b"\x01"), "damaged"),
        (encoded(type="room", format=1, name="0" * 40_000_000), "50 times its size"),
    ],
    ids=["empty", "text", "later", "no map", "bomb"],
)
def test_what_is_no_recording_is_refused_by_its_cause(tmp_path, data, message):
    (path := tmp_path / "odd").write_bytes(data)

    with pytest.raises(UserError, match=message):
        read_recording(path)


def test_no_damaged_byte_passes_for_a_whole_recording(path):
    data, dice = path.read_bytes(), random.Random(1)
    for _ in range(25):
        spoilt = bytearray(data)
        spoilt[dice.randrange(len(data) - 200)] ^= 0xFF
        path.write_bytes(spoilt)

        with pytest.raises(UserError):
            verified_ticks(path)


def test_a_build_that_cannot_load_the_scenario_can_still_show_it(path):
    change_scenario(path, lambda scenario: scenario.update(since_removed=1))
    recording = read_recording(path)

    with pytest.raises(UserError, match="since_removed"):
        Verification(recording)
    assert sum(1 for _ in Playback(recording).play(0)) == 500


def test_a_recording_never_imports_the_rules_that_it_names(tmp_path, repository, monkeypatch):
    game, path = repository / "examples/salvage", tmp_path / "a.replay"
    record_match(path, compiled=load_compiled(game / "scenario.yaml"))
    (trap := tmp_path / "rules.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    change_scenario(path, lambda scenario: scenario.update(rules=str(trap)))
    monkeypatch.chdir(tmp_path)

    refused = hordehost("replay", path)
    named = hordehost("replay", path, "--rules", game / "rules.py")

    assert "--rules FILE" in str(refused.exception) and not (tmp_path / "ran").exists()
    assert named.exit_code == 0 and "500" in named.stdout
