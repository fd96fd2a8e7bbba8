"""Mono's compiler and runtime as child processes."""

import json
import subprocess
from pathlib import Path

import msgpack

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


def given(checks, file, *command):
    """The lines of JSON that a check prints, once it has read this JSON."""
    printed = run("mono", checks, *command, stdin=msgpack.packb(file).hex().encode())
    return [*map(json.loads, printed.splitlines())]


def build(out, *arguments):
    target = "library" if out.suffix == ".dll" else "exe"
    options = ["-langversion:7", "-warnaserror", "-optimize", f"-target:{target}", f"-out:{out}"]
    run("mcs", *options, *arguments)
    return out
