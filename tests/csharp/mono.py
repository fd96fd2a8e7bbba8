"""Mono's compiler and runtime as child processes."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "clients/csharp"
RUNTIME = sorted((PACKAGE / "Runtime").rglob("*.cs"))


def run(*command, stdin=b"", env=None):
    """What a command that must succeed prints."""
    done = subprocess.run(
        [*map(str, command)], input=stdin, capture_output=True, timeout=120, env=env
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def build(out, *arguments):
    target = "library" if out.suffix == ".dll" else "exe"
    options = ["-langversion:7", "-warnaserror", "-optimize", f"-target:{target}", f"-out:{out}"]
    run("mcs", *options, *arguments)
    return out
