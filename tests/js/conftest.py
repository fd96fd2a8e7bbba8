import pytest

from tests.js.node import install, run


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
