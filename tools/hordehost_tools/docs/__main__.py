"""Writes the generated pages, tables and test vectors. Run it from the project's root."""

from hordehost_tools.docs import (
    csharp,
    javascript,
    movement,
    protocol,
    scenario,
    schema,
    settings,
    vectors,
)

for page in (scenario, settings, protocol, schema, javascript, vectors, movement):
    page.PAGE.write_text(page.render(), encoding="utf-8")
csharp.write()
