"""The games in examples/, which a wheel carries inside this package."""

import re
import shutil
from pathlib import Path

from hordehost_protocol.errors import UserError, choices, file_errors

SCENARIO_FILE = "scenario.yaml"
_IN_WHEEL = Path(__file__).parent / "examples"
_IN_CHECKOUT = Path(__file__).parents[2] / "examples"
_IMAGE_IN_DOCS = re.compile(r"^!\[[^]]*\]\(\.\./\.\./docs/.*\n+", re.MULTILINE)
_LINK_TO_DOCS = re.compile(r"\[([^]]*)\]\(\.\./\.\./(docs/[^)]*)\)")


def example_games() -> dict[str, Path]:
    """Each one's folder, by name."""
    root = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
    return {file.parent.name: file.parent for file in sorted(root.glob(f"*/{SCENARIO_FILE}"))}


def copy_example(name: str, folder: Path) -> Path:
    """Copy a game to a folder that is new or empty, and return its scenario there."""
    if name not in (games := example_games()):
        raise UserError(f"--example: there is no {name!r}; {choices(name, games)}")
    with file_errors(folder):
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder}: is not empty; name a new folder")
        _copy_folder(games[name], folder)
        if (readme := folder / "README.md").exists():
            readme.write_text(_without_links(readme.read_text("utf-8")), "utf-8")
    return folder / SCENARIO_FILE


def _without_links(readme: str) -> str:
    """A copy has no docs beside it, so it names their pages and leaves their images out."""
    text, links = _LINK_TO_DOCS.subn(r"\1 (`\2`)", _IMAGE_IN_DOCS.sub("", readme))
    return f"{text}\nThe pages under `docs/` are in hordehost's source.\n" if links else text


def _copy_folder(source: Path, target: Path) -> None:
    """Without caches, and without permissions, since an install may be read-only."""
    target.mkdir(parents=True, exist_ok=True)
    for each in source.iterdir():
        if not each.name.startswith((".", "__pycache__")):
            (_copy_folder if each.is_dir() else shutil.copyfile)(each, target / each.name)
