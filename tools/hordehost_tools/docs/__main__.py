"""Writes the generated pages, tables and test vectors. Run it from the project's root."""

from importlib import import_module

from hordehost_tools.docs import constants, csharp

PAGES = (
    "scenario",
    "settings",
    "protocol",
    "schema",
    "javascript",
    "vectors",
    "movement",
    "lane",
    "views",
    "constants",
    "dialogues",
)

for name in PAGES:
    page = import_module(f"hordehost_tools.docs.{name}")
    page.PAGE.write_text(page.render(), encoding="utf-8")
constants.JAVASCRIPT.write_text(constants.render_javascript(), encoding="utf-8")
csharp.write()
