import pytest

from tests.conftest import require
from tests.viewer.browser import chromium, open_tab

SLOW_DISPLAY = """
const request = requestAnimationFrame;
window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 150);
"""
"""Without a GPU, painting at full rate takes a whole core from the hosts and other tests."""


@pytest.fixture
async def tab(site):
    """Whatever a test does in it, the page may log no error and load nothing from elsewhere.

    It asks for `site` so as to close before the hosts go, which the page would rightly log.
    """
    require(chromium(), "chromium")
    async with open_tab() as tab:
        await tab.page.add_init_script(SLOW_DISPLAY)
        yield tab
    assert tab.errors == []
    assert [url for url in tab.fetched if "://127.0.0.1:" not in url[:20]] == []
