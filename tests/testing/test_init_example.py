"""`init --example` copies a whole game."""

import json
import tomllib
from pathlib import Path

import pytest

from hordehost_protocol.errors import UserError
from hordehost_tools import example_games
from tests.scenario.test_commands import run

README = Path("README.md")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(folder):
    found = (file for file in Path(folder).rglob("*") if "__pycache__" not in file.parts)
    return {file.relative_to(folder): file.read_bytes() for file in found if file.is_file()}


@pytest.mark.parametrize("name", example_games.example_games())
def test_a_copy_is_whole_and_plays_from_where_it_is(name, repository):
    scenario = json.loads(run(f"init --example {name} games/mine --json"))["file"]

    copy, source = files("games/mine"), files(repository / "examples" / name)
    assert b"](../" not in copy.get(README, b"")
    assert copy.keys() == source.keys()
    assert copy | {README: None} == source | {README: None}
    assert json.loads(run(f"sim {scenario} --seconds 0.5 --json"))["ticks"] > 0


def test_a_copys_readme_names_the_pages_that_it_cannot_link_to():
    run("init --example outbreak")
    text = ("outbreak" / README).read_text()

    assert "| Travel (`docs/travel.md`) |" in text
    assert "outbreak.png" not in text
    assert text.endswith("are in hordehost's source.\n")


def test_the_folder_has_the_examples_name_and_is_never_overwritten():
    run("init --example salvage")
    Path("salvage/rules.py").write_text("mine")

    with pytest.raises(UserError, match="salvage: is not empty"):
        run("init --example salvage")
    assert Path("salvage/rules.py").read_text() == "mine"


@pytest.mark.parametrize("name", ["salvge", "../docs"])
def test_a_wrong_name_lists_the_right_ones(name):
    with pytest.raises(UserError, match=r"hoose from .*salvage"):
        run(f"init --example {name} mine")
    assert not Path("mine").exists()


def test_the_wheel_has_the_examples_where_they_are_looked_for(repository):
    settings = tomllib.loads((repository / "pyproject.toml").read_text())
    wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]

    assert "examples" in wheel["packages"]
    assert repository / "tools" / wheel["sources"]["examples"] == example_games._IN_WHEEL
