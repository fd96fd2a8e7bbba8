import shutil

import pytest

from tests.conftest import require
from tests.csharp.mono import ROOT, RUNTIME, build


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    require(shutil.which("mcs") and shutil.which("mono"), "Mono")
    return tmp_path_factory.mktemp("csharp")


@pytest.fixture(scope="session")
def library(built):
    return build(built / "Hordehost.dll", *RUNTIME)


@pytest.fixture(scope="session")
def checks(built):
    """The client and the tests that are written in C#, as one program."""
    sources = (ROOT / "tests/csharp/checks").glob("*.cs")
    return build(built / "Checks.exe", *RUNTIME, *sources)
