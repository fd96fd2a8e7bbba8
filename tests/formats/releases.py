"""Where each release's files are. `store_release` describes them."""

import json
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/known.json"))


def known(release):
    return json.loads((release / "known.json").read_text())


def scenario_files(release):
    return sorted((release / "scenarios").rglob("*.yaml"))


def rules_files(release):
    """By scenario."""
    folder = release / "scenarios"
    return {"fortress": folder / "fortress.py", "salvage": folder / "salvage/rules.py"}
