"""Node as a child process, for the tests of any client that plays beside it."""

import asyncio
import fcntl
import json
import shutil
import subprocess
from pathlib import Path

from tests.conftest import require
from tests.rig.processes import until

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "clients/js"
BUSY = ROOT / "tests/rig/busy.yaml"


def run(*command, cwd=PACKAGE, stdin=None):
    """What a command that must succeed prints."""
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, input=stdin, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install():
    require(shutil.which("node") and shutil.which("npm"), "Node")
    with (PACKAGE / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests may run in several processes.
        if not (PACKAGE / "node_modules/.package-lock.json").exists():
            run("npm", "ci", "--prefer-offline", "--no-audit")


async def script(body, **values):
    """What an async function's body returns. It sees the package's names, and these values."""
    program = f"""
        import {{ Client, Lobby }} from "hordehost";
        const {{ {", ".join(values)} }} = {json.dumps(values)};
        console.log(JSON.stringify(await (async () => {{ {body} }})()));
    """
    return json.loads(await asyncio.to_thread(run, "node", "--input-type=module", stdin=program))


class NodeBot:
    """examples/bot.js in a room. As a context manager, it ends what it started."""

    def __init__(self, folder, room_url, name, *options):
        self.path = folder / f"{name}.jsonl"
        command = ["node", PACKAGE / "examples/bot.js", room_url, "--name", name, *options]
        with self.path.open("w") as out:
            self.process = subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    @property
    def events(self):
        return read_events(self.path)

    async def hears(self, count):
        """Wait for that many more events."""
        wanted = len(self.events) + count
        await until(lambda: len(self.events) >= wanted or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.process.stderr.read()

    async def leave(self):
        """Its summary."""
        self.process.terminate()
        await until(lambda: self.process.poll() is not None)
        return json.loads(self.process.stderr.read())


def read_events(path):
    """The whole lines so far."""
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]
