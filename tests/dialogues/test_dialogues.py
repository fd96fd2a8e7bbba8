import asyncio

import pytest

from hordehost_tools.docs import constants, dialogues
from tests.dialogues.runner import ROOT, SCRIPT, Runner


@pytest.mark.parametrize("dialogue", SCRIPT["dialogues"], ids=lambda each: each["name"])
def test_the_python_client_passes(dialogue):
    with asyncio.Runner(loop_factory=Runner) as running:
        running.run(running.get_loop().play(dialogue["steps"]))


@pytest.mark.parametrize(
    ("path", "render"),
    [
        (dialogues.PAGE, dialogues.render),
        (constants.PAGE, constants.render),
        (constants.JAVASCRIPT, constants.render_javascript),
    ],
)
def test_generated_files_are_up_to_date(path, render):
    assert (ROOT / path).read_text(encoding="utf-8") == render(), "run `make docs`"
