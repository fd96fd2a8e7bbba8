import asyncio
import shutil
from pathlib import Path

import pytest

from tests.js.node import BUSY, PACKAGE, install, run
from tests.rig.processes import Site

OPTIONS = ("--allow-origin", "http://127.0.0.1:*", "--lease", 10)
"""With so long a lease, a busy machine does not make the host start over."""


@pytest.fixture(autouse=True, scope="session")
def _node():
    install()


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """A new project that has installed the client's tarball."""
    folder, source = tmp_path_factory.mktemp("game"), tmp_path_factory.mktemp("source")
    # Packing writes beside the source, where another process may be packing too.
    built = shutil.ignore_patterns("node_modules", "dist", "__pycache__")
    shutil.copytree(PACKAGE, source, ignore=built, dirs_exist_ok=True)
    (source / "node_modules").symlink_to(PACKAGE / "node_modules")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", "--pack-destination", folder, cwd=source)
    run("npm", "install", "--prefer-offline", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    return folder


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One for all the tests that do it no harm, each in a room of its own."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield asyncio.run(site.host(BUSY, *Path(__file__).parent.glob("*.yaml"), *OPTIONS))


@pytest.fixture
def url(host, tmp_path):
    return f"{host.url}/rooms/{tmp_path.name}"
