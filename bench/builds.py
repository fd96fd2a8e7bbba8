"""The command lines of this tree's build, and of a release installed from git history."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

import platformdirs

ROOT = Path(__file__).resolve().parent.parent
SALVAGE = "examples/salvage/scenario.yaml"
RELEASES = platformdirs.user_cache_path("hordehost-bench") / "releases"


class Build(NamedTuple):
    command: list[str]
    source: Path

    def run(self, *args):
        """What `hordehost` prints with these arguments. The benchmark ends if it fails."""
        return _output(*self.command, *args)

    def scenarios(self):
        """By name, what to give a command: the built-in ones, and the example."""
        entries = json.loads(self.run("catalog", "--kind", "scenario", "--json"))["entries"]
        return {entry["id"]: entry["id"] for entry in entries} | {"salvage": self.source / SALVAGE}


def current():
    build = Build([sys.executable, "-m", "hordehost_tools"], ROOT)
    build.run("compile")
    return build


def release(revision):
    """It is installed once for each commit, with that commit's pinned dependencies."""
    commit = _output("git", "-C", ROOT, "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    folder = RELEASES / f"{commit[:12]}-{sys.implementation.cache_tag}"
    # It must neither import from this tree nor share its compiled kernels.
    isolated = ["env", "-u", "PYTHONPATH", f"HORDEHOST_CACHE_DIR={folder / 'cache'}"]
    source, programs = folder / "source", folder / "venv/bin"
    if not (installed := folder / "installed").exists():
        print(f"installing {revision} in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
            _output("git", "-C", ROOT, "archive", "--output", archive.name, commit)
            with tarfile.open(archive.name) as files:
                files.extractall(source, filter="data")
        _output(sys.executable, "-m", "venv", programs.parent)
        pins = ["--constraint", source / "constraints.txt"]
        _output(*isolated, programs / "python", "-m", "pip", "install", *pins, source)
        installed.touch()
    build = Build([*isolated, str(programs / "hordehost")], source)
    build.run("compile")
    return build


def _output(*command):
    words = [str(word) for word in command]
    ran = subprocess.run(words, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{ran.stderr}")
    return ran.stdout
