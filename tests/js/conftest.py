import asyncio
from pathlib import Path

import pytest

from tests.js.node import BUSY, install, run
from tests.rig.processes import Site

ORIGINS = ("--allow-origin", "http://127.0.0.1:*")


@pytest.fixture(autouse=True, scope="session")
def _node():
    install()


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """A new project that has installed the client's tarball."""
    folder = tmp_path_factory.mktemp("game")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", "--pack-destination", folder)
    run("npm", "install", "--prefer-offline", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    return folder


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One for all the tests that do it no harm, each in a room of its own."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield asyncio.run(site.host(BUSY, *Path(__file__).parent.glob("*.yaml"), *ORIGINS))


@pytest.fixture
def url(host, tmp_path):
    return f"{host.url}/rooms/{tmp_path.name}"
