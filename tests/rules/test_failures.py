"""Rules that are wrong say where, and stop."""

from pathlib import Path

import pytest

from hordehost_director.core.errors import RulesError
from hordehost_director.scenario.document import ScenarioError
from hordehost_director.scripting.importing import load_rules

ENDLESS = {
    "a loop": "while True: pass",
    "a loop that catches everything": """
        while True:
            try:
                while True: pass
            except BaseException: pass""",
    "a loop that is caught and left": """
        try:
            while True: pass
        except BaseException: pass""",
    "recursion that catches everything": """
        def again():
            try: again()
            except BaseException: again()
        again()""",
    "a comprehension": "[x for x in iter(int, 1) if x]",
    "a built-in over a range": "sum(range(10**15))",
    "a built-in over an iterator": "max(iter(int, 1))",
    "a lambda": "next(filter(lambda x: x, iter(int, 1)))",
}


def indented(body, spaces):
    lines = body.replace("\n        ", "\n").strip().splitlines()
    return "".join(f"{' ' * spaces}{line}\n" for line in lines)


def state(annotation, factory):
    field = f"a: {annotation} = field(default_factory={factory})"
    imports = "import enum\nfrom collections import defaultdict, deque"
    return f"{imports}\n@dataclass\nclass S:\n  {field}\nrules = Rules('t', S)\n"


def each_tick(body):
    return f"@rules.every(0)\ndef think(game):\n{indented(body, 4)}"


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_hook_is_stopped_and_its_line_is_named(play, body):
    with pytest.raises(RulesError, match=r'(?s)tick 1, in think.*rules.py", line \d+.*endless'):
        play(each_tick(body))


@pytest.mark.parametrize("name", ["a loop", "a loop that catches everything"])
def test_an_endless_import_is_stopped(play, name):
    with pytest.raises(ScenarioError, match=r"(?s)could not be imported.*endless"):
        play(indented(ENDLESS[name], 0))


def test_an_exception_shows_the_frames_of_the_rules_and_no_others(play):
    with pytest.raises(RulesError) as caught:
        play("""
            def price(item):
                return {}[item]

            @rules.on_join
            def greet(game, player):
                price("hat")
        """)

    lines = str(caught.value).splitlines()
    assert lines[0] == "the rules 'test' failed at tick 1, in greet:"
    assert [line.split()[-1] for line in lines if "File" in line] == ["greet", "price"]
    assert lines[-1] == "KeyError: 'hat'"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise SystemExit", "SystemExit"),
        ("game.spawner().spawn('grnt')", "did you mean 'grunt'"),
        ("game.spawner('own')", "did you mean 'Own'"),
        ("game.spawner().spawn('grunt', (0, 0))", "three numbers"),
        ("game.spawner().spawn('grunt', (0, float('nan'), 0))", "a coordinate should be"),
        ("game.spawner().order('grunt', 5000)", "count should be a number from 0 to 4096"),
        ("game.set_door('Gate', True)", "'Gate' is not defined"),
        ("game.end_round('victory')", "no rounds"),
        ("game.after(1, think)", "put @rules.timer above think"),
        ("game.state.cuont = 1", "State has no field 'cuont'; did you mean 'count'"),
        ("game.enemies(within=3)", "both `near` and `within`"),
        ("game.score = 1", "no attribute 'score'"),
        ("game.props['a'] = {1, 2}", "a set is not JSON"),
        ("game.props['a'] = {1: 2}", "a name is text"),
        ("game.props['a'] = float('nan')", "must be finite"),
        ("game.props['a'] = 'x' * 20_000", "may take 16,384 bytes"),
        ("game.props['a'] = '\\ud800'", "surrogates"),
        ("a = []; a.append(a); game.emit('e', a=a)", "nested 8 deep"),
        ("game.props['a'] = {'b': 1}; game.props['a']['b'] = 2", "does not support item assign"),
        ("for n in range(10_000): game.emit('e')", "more than 200,000 steps"),
        ("for n in range(65): game.dispatch('e')", "64 dispatches"),
        ("game.state.count = 0.5", r"(?s)State is not as annotated.*count"),
        ("game.state.log = ['x' * 70_000]", "may take 65,536 bytes"),
        ("rules.on_start(think)", "not in play"),
    ],
)
def test_a_misuse_names_its_cause(play, body, message):
    with pytest.raises(RulesError, match=message):
        play(each_tick(body))


def test_properties_cannot_pile_up_without_bound(play):
    game = play(each_tick("game.props[str(game.tick)] = 'x' * 10_000"))
    with pytest.raises(RulesError, match="524,288 bytes in all"):
        game.run(3)


def test_timers_cannot_pile_up_without_bound(play):
    source = "@rules.timer\ndef later(game): pass\n"
    game = play(source + each_tick("for _ in range(1000): game.after(60, later)"))
    with pytest.raises(RulesError, match="4,096 timers"):
        game.run(1)


def test_a_hook_that_causes_its_own_event_for_ever_is_stopped(play):
    with pytest.raises(RulesError, match="the last was `spawned`; does a hook cause its own"):
        play("""
            @rules.on_start
            def first(game):
                game.spawner().spawn("grunt", (9, 0, 9))

            @rules.on_spawn
            def twin(game, enemy):
                game.spawner().spawn("grunt", enemy.position)
        """)


def test_an_endless_validator_of_a_message_is_stopped_too(play):
    game = play("""
        from pydantic import AfterValidator

        def stall(value):
            while True: pass

        @rules.on_message
        def buy(game, player, count: Annotated[int, AfterValidator(stall)]): pass
    """)
    assert not game.ask("buy", seat=0, count=1).ok
    assert "endless" in game.match.timeline.faults[0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:", r"(?s)rules.py\", line 11.*SyntaxError"),
        ("del rules", "needs a line like"),
        ("@rules.on_kil\ndef f(game): pass", "did you mean 'on_kill'"),
        ("@rules.on_message('buy')\ndef f(game, player): pass", "takes no arguments"),
        ("@rules.on_event\ndef f(game, event): pass", "name the event"),
        ("@rules.on_message\ndef f(game, player, a: set[str]): pass", "of f has a set"),
        ("from . import shop", "put them in a folder"),
        (state("dict[tuple[int, int], int]", "dict"), "S.a has keys that cannot be saved"),
        (state("dict[Vec, Vec]", "dict"), "S.a has keys that cannot be saved"),
        (state("dict[enum.Enum('E', 'a'), int]", "dict"), "S.a has keys that cannot be saved"),
        (state("dict[str, int]", "lambda: defaultdict(int)"), "annotate S.a as a defaultdict"),
        (state("deque[int]", "lambda: deque(maxlen=2)"), "maxlen of S.a"),
        ("@rules.on_kill\ndef f(game, enemy): pass", r"f should take \(game, enemy, by\)"),
        ("@rules.on_start\nasync def f(game): pass", "cannot be async"),
        ("@rules.every\ndef f(game): pass", "give the seconds"),
        ("@rules.on_event('door_change')\ndef f(game, e): pass", "did you mean 'door_changed'"),
        ("@rules.on_message\ndef spawn(game, player): pass", "'spawn' is taken"),
        ("@rules.on_message\ndef buy(game, player, item): pass", "`item` should be named and"),
        ("@rules.timer\ndef f(game, who: Player): pass", "pass its seat or id"),
        ("@rules.director('Other')\ndef f(game, s): pass", "add {type: rules, name: Other}"),
        ("@dataclass\nclass S:\n  a: set[str]\nrules = Rules('t', S)", "S.a has a set"),
        ("@dataclass\nclass S:\n  a: list\nrules = Rules('t', S)", "S.a has a value of no stated"),
        ("@dataclass\nclass S:\n  a: Player\nrules = Rules('t', S)", "S cannot be saved"),
        ("@dataclass\nclass S:\n  a: int\nrules = Rules('t', S)", "missing 1 required"),
        ("@dataclass\nclass S:\n  a = 0\nrules = Rules('t', S)", "annotate S.a"),
    ],
)
def test_a_mistake_that_shows_at_import_does_not_wait_for_play(play, source, message):
    with pytest.raises(ScenarioError, match=message):
        play(source)


@pytest.mark.parametrize(
    ("annotation", "key"),
    [
        ("dict[int, int]", "1"),
        ("dict[(E := enum.IntEnum('E', 'a')), int]", "E.a"),
        ("dict[(E := enum.Enum('E', {'a': 'x'})), int]", "E.a"),
    ],
)
def test_keys_that_can_be_saved_are_let_through(play, annotation, key):
    source = f"import enum\nA = {annotation}\n" + state("A", "dict")
    game = play(source + each_tick(f"game.state.a[{key}] = game.tick")).run(0.1)
    assert list(game.match.rules.game.state.a.values()) == [3]


def test_importing_a_file_beside_the_rules_says_how_to(rules_file):
    path = Path(rules_file("import prices"))
    path.with_name("prices.py").touch()
    with pytest.raises(RulesError, match="put them in a folder"):
        load_rules(path)

    path.rename(path.with_name("__init__.py"))
    with pytest.raises(RulesError, match=r"write: from \. import prices"):
        load_rules(path.parent)
