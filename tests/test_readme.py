"""The manual's links, and the program on its first page."""

import re

from tests.rig.audit import BUSY
from tests.rig.processes import python


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere(repository):
    links = [
        (page.name, page.parent / target if target else page, anchor)
        for page in [repository / "README.md", *repository.glob("docs/**/*.md")]
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]

    assert len(links) > 20
    assert [(page, path) for page, path, _ in links if not path.exists()] == []
    assert [(page, to) for page, path, to in links if to and to not in anchors(path)] == []


async def test_the_readmes_client_runs(site, repository):
    host = await site.host(BUSY)
    readme = (repository / "README.md").read_text(encoding="utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)

    printed = await python(program.replace("ws://127.0.0.1:7420", host.url))

    assert re.match(r"\w+ at \[", printed)
