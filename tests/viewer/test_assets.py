import pytest

from hordehost_web import asset


@pytest.mark.parametrize("prefix", ["", "/eu/host-1", "/viewer/client"])
def test_the_viewer_is_served_under_any_prefix(prefix):
    page = asset(f"{prefix}/viewer/")

    assert page.body.startswith(b"<!doctype html>")
    assert page.headers["Content-Type"] == "text/html; charset=utf-8"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/", "/viewer", "/eu/viewer"])
def test_a_bare_address_leads_to_the_viewer(path):
    assert asset(path)[::2] == (302, {"Location": "viewer/"})


@pytest.mark.parametrize(
    "path", ["/viewer/../__init__.py", "/viewer/../viewer", "/viewer/none.js", "/client/", "/x", ""]
)
def test_no_other_file_is_served(path):
    found = asset(path)

    assert found is None or found.body == b""
