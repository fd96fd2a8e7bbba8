"""Builds and runs the Dockerfile without a container engine: python3 deploy/image/rehearse.py

Each stage is a clean folder that bubblewrap makes the root, for a user who is not root. This
machine's /usr and /etc stand in for the base image, so it needs Debian's python3-venv.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

REPOSITORY = Path(__file__).resolve().parents[2]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
NETWORK_SETTINGS = {
    name: value for name, value in os.environ.items() if re.match(r"(?i)pip_|https?_proxy", name)
}


@dataclass
class Stage:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": "/usr/local/bin:/usr/bin:/bin"})
    args: dict = field(default_factory=dict)
    declared: dict = field(default_factory=dict)
    """The text of USER, WORKDIR, CMD and the like."""

    def inside(self, path):
        return self.root / os.path.join(self.declared.get("WORKDIR", "/"), path).lstrip("/")  # noqa: PTH118

    def start(self, command, env=None, mounts=(), **options):
        """As the first process of a container. Without `mounts`, the root is writable."""
        uid, _, gid = self.declared.get("USER", "0:0").partition(":")
        sandbox = [
            *("--ro-bind" if mounts else "--bind", self.root, "/", *mounts),
            *("--ro-bind", "/usr", "/usr", "--ro-bind", "/etc", "/etc"),
            *("--ro-bind", self.root / "local", "/usr/local", "--proc", "/proc", "--dev", "/dev"),
            *("--unshare-user", "--uid", uid, "--gid", gid, "--unshare-pid", "--as-pid-1"),
            *("--die-with-parent", "--chdir", self.declared.get("WORKDIR", "/")),
        ]
        env = {**self.env, "HOME": "/", **(env or {})}
        return subprocess.Popen(["bwrap", *sandbox, *command], env=env, **NOBODY, **options)


def hand_over(folder):
    if NOBODY:
        subprocess.run(["chown", "-hR", "65534:65534", folder], check=True)


def base_image(root):
    for folder in ("usr", "etc", "proc", "dev", "tmp", "local/bin"):
        (root / folder).mkdir(parents=True)
    for link in ("bin", "lib", "lib64"):
        (root / link).symlink_to(f"usr/{link}")
    (root / "local/bin/python").symlink_to("/usr/bin/python3")
    return Stage(root)


def instructions(dockerfile):
    lines = [line for line in dockerfile.read_text().splitlines() if not line.startswith("#")]
    joined = "\n".join(lines).replace("\\\n", "")
    return [line.split(maxsplit=1) for line in joined.splitlines() if line]


def copy(stage, words, stages):
    flags = dict(word[2:].split("=") for word in words if word.startswith("--"))
    *sources, target = (word for word in words if not word.startswith("--"))
    origin = stages[flags["from"]].root if "from" in flags else REPOSITORY
    patterns = [] if "from" in flags else (REPOSITORY / ".dockerignore").read_text().split()
    ignore = shutil.ignore_patterns(*(pattern.removeprefix("**/") for pattern in patterns))
    for source in (origin / each.lstrip("/") for each in sources):
        if source.is_dir():
            shutil.copytree(source, stage.inside(target), symlinks=True, ignore=ignore)
        else:
            shutil.copy2(source, stage.inside(target))


def build(folder):
    stages = {}
    for verb, text in instructions(REPOSITORY / "Dockerfile"):
        print(f"{verb} {' '.join(text.split()):.90}", flush=True)
        if verb == "FROM":
            parent, _, name = text.partition(" AS ")
            stage = base_image(folder / (name or "final"))
            if parent in stages:  # Such a stage only sets variables.
                stage = replace(stage, env=dict(stages[parent].env))
            stages[name] = stage
        elif verb in ("ARG", "ENV"):
            words = shlex.split(Template(text).substitute(stage.args | stage.env))
            (stage.args if verb == "ARG" else stage.env).update(w.split("=", 1) for w in words)
        elif verb == "COPY":
            copy(stage, text.split(), stages)
        elif verb == "RUN":
            hand_over(stage.root)
            step = stage.start(["sh", "-c", text], NETWORK_SETTINGS, stdout=subprocess.DEVNULL)
            expect(step.wait() == 0, "the step succeeds")
        else:
            stage.declared[verb] = text
            stage.inside(".").mkdir(exist_ok=True)
    return stage


def expect(holds, what):
    print(f"{'ok    ' if holds else 'FAILED'}  {what}", flush=True)
    if not holds:
        raise SystemExit(1)


class Containers:
    """Of one image: a read-only root, no writable home or /tmp, and one volume for them all."""

    def __init__(self, image, volume):
        self._image, self._mounts = image, ("--bind", volume, image.declared["VOLUME"])
        self.entry = json.loads(image.declared["ENTRYPOINT"])
        self.default = [*self.entry, *json.loads(image.declared["CMD"])]
        self._health = json.loads(image.declared["HEALTHCHECK"].partition("CMD")[2])

    def start(self, command, env=None):
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return self._image.start(command, env, self._mounts, **piped)

    def is_healthy(self, env):
        check = self.start(self._health, env)
        check.communicate()
        return check.returncode == 0

    def host(self, env):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            env = {**env, "HORDEHOST_PORT": str(spare.getsockname()[1])}
        expect(not self.is_healthy(env), "the health check fails without a host")
        began, host = time.monotonic(), self.start(self.default, env)
        while not self.is_healthy(env) and host.poll() is None and time.monotonic() < began + 60:
            time.sleep(0.2)
        expect(self.is_healthy(env), f"a host is healthy after {time.monotonic() - began:.1f} s")
        return host, f"ws://127.0.0.1:{env['HORDEHOST_PORT']}"

    def json(self, *args, env=None):
        return json.loads(self.start([*self.entry, *args, "--json"], env).communicate()[0])


def stop(container):
    """SIGTERM for the container's first process, which is the sandbox's child."""
    children = Path(f"/proc/{container.pid}/task/{container.pid}/children")
    os.kill(int(children.read_text()), signal.SIGTERM)
    container.communicate(timeout=40)
    return container.returncode


def try_out(containers):
    expect(containers.json("compile")["compiled"] == 0, "no kernel is left to compile")
    expect(containers.json("sim", "campaign", "--seconds", "20")["spawned"], "it plays offline")
    refusal = containers.start(containers.default).communicate(timeout=60)[1]
    expect("HORDEHOST_TICKET_SECRET" in refusal, "it refuses to serve without a ticket key")

    env = {"HORDEHOST_HOST": "127.0.0.1", "HORDEHOST_TICKET_SECRET": os.urandom(32).hex()}
    (first, url), (second, _) = containers.host(env), containers.host(env)
    bots = containers.start([*containers.entry, "bots", url, "--seconds", "12", "--json"], env)
    while not containers.json("rooms")["rooms"]:
        if bots.poll() is not None:
            expect(False, f"bots join: {bots.communicate()[1]}")
    expect(stop(first) == 0, "SIGTERM stops the first host cleanly")
    played = json.loads(bots.communicate()[0])
    expect(bots.returncode == 0 and played["migrations"], f"bots play on through it: {played}")
    expect(stop(second) == 0, "SIGTERM stops the last host cleanly")


def main():
    with tempfile.TemporaryDirectory(prefix="hordehost-image-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        image = build(folder)
        size = sum(path.lstat().st_size for path in image.root.rglob("*"))
        print(f"The image adds {size / 1e6:.0f} MB to its base.")
        (volume := folder / "volume").mkdir()
        hand_over(folder)
        try_out(Containers(image, volume))


if __name__ == "__main__":
    main()
