"""Writes the generated pages and the test vectors. Run it from the project's root."""

from hordehost_tools.docs import protocol, scenario, vectors

for page in (scenario, protocol, vectors):
    page.PAGE.write_text(page.render(), encoding="utf-8")
