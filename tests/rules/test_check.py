"""`check` finds rules that would not survive a move."""

import subprocess

import pytest

from hordehost_director.core.errors import RulesError
from hordehost_tools.determinism import audit
from tests.match.game import FIELD, compile_scenario


def warnings(rules_file, source):
    return "\n".join(audit(compile_scenario(rules=rules_file(source)), seconds=6))


@pytest.mark.parametrize("enemy", ["bombardier", "charger"])
def test_empty_rules_are_deterministic_even_where_bots_dodge(rules_file, enemy):
    spawner = {"type": "waves", "rate": 4, "pattern": "ring", "enemy": enemy}
    assert audit(compile_scenario(rules=rules_file(""), directors=[spawner]), seconds=20) == []


def test_its_players_have_ids_as_from_tickets(rules_file):
    with pytest.raises(RulesError, match=r"invalid literal for int.*steam:"):
        warnings(rules_file, "rules.on_join(lambda game, player: int(player.id or 0))")


def test_it_warns_of_chance_from_outside(rules_file):
    source = "import random\nrules.every(1)(lambda game: game.emit('e', n=random.random()))"
    assert "two runs differ at tick 20, in the events" in warnings(rules_file, source)


def test_it_names_the_first_tick_and_the_field_of_the_state_that_differ(rules_file):
    source = """
        import random

        @rules.every(0)
        def note(game):
            game.state.count += 1
            game.state.log = [str(random.random())] if game.tick == 27 else []
    """
    assert "two runs differ at tick 27, in `game.state.log`;" in warnings(rules_file, source)


def test_empty_rules_are_deterministic_where_a_teammate_takes_a_seat_in_a_later_level(rules_file):
    levels = {"b": {"map": FIELD}}
    compiled = compile_scenario(rules=rules_file(""), players={"bots": True}, levels=levels)
    assert audit(compiled, seconds=5) == []


def test_it_warns_of_a_module_variable_and_names_it(rules_file):
    found = warnings(
        rules_file,
        """
        seen = []

        @rules.on_message
        def buy(game, player, item: Literal["hat"]):
            seen.append(item)
            return len(seen)
        """,
    )
    assert "the rules change `seen`" in found
    assert "a room that is moved differs at tick 81, in the replies" in found


def test_it_warns_of_state_that_hides_in_a_closure(rules_file):
    source = """
        def counting(count=iter(range(999))):
            return lambda game: game.emit("e", n=next(count))

        rules.every(1)(counting())
    """
    assert "a room that is moved differs at tick 40, in the events" in warnings(rules_file, source)


def test_it_warns_of_state_that_a_library_keeps_for_all_rooms(rules_file, tmp_path, monkeypatch):
    (tmp_path / "tickets.py").write_text("import itertools\nnumbers = itertools.count()")
    monkeypatch.syspath_prepend(tmp_path)
    source = "import tickets\nrules.every(1)(lambda game: game.emit('e', n=next(tickets.numbers)))"
    assert "two runs differ at tick 20, in the events" in warnings(rules_file, source)


def test_it_warns_of_a_loop_over_a_set(rules_file):
    source = "rules.every(1)(lambda game: game.emit('e', order=list(set('abcdefghijkl'))))"
    assert "another process differs" in warnings(rules_file, source)


def test_it_fails_for_a_handler_that_a_player_could_crash(rules_file):
    source = "@rules.on_message\ndef buy(game, player, item: str): return {'hat': 1}[item]"
    with pytest.raises(RulesError, match="KeyError"):
        warnings(rules_file, source)


def test_it_warns_of_a_hook_without_its_decorator(rules_file):
    compiled = compile_scenario(rules=rules_file("def on_kill(game, enemy, by): pass"))
    assert audit(compiled, 0) == [
        "`on_kill` is never called as a hook; put @rules.on_kill above it"
    ]


@pytest.mark.parametrize(("kept", "warns"), [("", True), ("-20:", False)])
def test_it_names_a_field_that_grows_toward_the_limit_of_the_state(rules_file, kept, warns):
    source = f"""
        @rules.every(0)
        def note(game):
            game.state.count += 1
            game.state.log = [*game.state.log, "a gem"][{kept or ":"}]
    """
    found = warnings(rules_file, source)

    assert (
        found.startswith("`state.log` grows by 160 bytes a second, so after about 7 min") == warns
    )
    assert bool(found) == warns


@pytest.mark.parametrize(
    ("source", "processes"),
    [("KINDS = [k for k in 'ab' if k in {'a'}]", 1), ("KINDS = {'a', 'b'}", 2), ("hash(1)", 2)],
)
def test_rules_with_a_set_are_tried_with_more_hash_seeds(
    rules_file, monkeypatch, source, processes
):
    seeds = []

    def run(command, env, **_):
        seeds.append(env["PYTHONHASHSEED"])
        return subprocess.CompletedProcess(command, 0, b"")

    monkeypatch.setattr(subprocess, "run", run)
    warnings(rules_file, source)

    assert len(set(seeds)) == processes
