"""Biome's rule against import cycles sees neither JSDoc's imports nor cycles between folders."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from os.path import commonpath
from pathlib import Path

from tests.js.node import PACKAGE

IMPORT = re.compile(r'(?:from |import\()"(\.[^"]+)"')


def test_no_files_or_folders_import_each_other_even_for_types():
    imports = defaultdict(set)
    for file in (PACKAGE / "hordehost_web").resolve().rglob("*.js"):
        for relative in IMPORT.findall(file.read_text(encoding="utf-8")):
            target = (file.parent / relative).resolve()
            shared = Path(commonpath([file, target]))
            source, imported = (shared / p.relative_to(shared).parts[0] for p in (file, target))
            imports[source].add(imported)

    assert imports
    TopologicalSorter(imports).prepare()  # Its CycleError lists the cycle.
