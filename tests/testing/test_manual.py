"""The tests in docs/testing.md pass."""

from tests.recipes.recipe import DOCS, blocks


def test_each_test_in_the_manual_passes_beside_the_example(repository):
    names = {"__file__": str(repository / "examples" / "salvage" / "test_manual.py")}
    exec("\n".join(blocks(DOCS / "testing.md", "python")), names)
    tests = [test for name, test in names.items() if name.startswith("test_")]

    assert tests
    for test in tests:
        test()
