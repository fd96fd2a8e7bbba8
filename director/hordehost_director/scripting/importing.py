"""Rules as they were read from the operator's files. Nothing else makes a host run new code."""

import hashlib
import itertools
import sys
import weakref
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from hordehost_director.compiled.rules import LoadedRules, RulesId
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import RulesError
from hordehost_director.scripting.meter import Meter, metered
from hordehost_director.scripting.registry import Rules
from hordehost_director.scripting.tracebacks import report

IMPORT_STEPS = 2_000_000
FILES_MAX = 500
_SEVERAL_FILES = (
    "\nFor rules in several files, put them in a folder with this one as its __init__.py, "
    "name the folder in `rules:`, and write `from . import NAME`."
)

_numbers = itertools.count()


class _SourceFile(NamedTuple):
    path: Path
    text: str
    meter: Meter


class _Finder(Loader):
    """Imports from the text that was read, so an edit cannot reach rules that are running."""

    def __init__(self) -> None:
        self.sources: dict[str, _SourceFile] = {}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if (source := self.sources.get(name)) is None:
            return None
        is_package = source.path.name == "__init__.py"
        spec = ModuleSpec(name, self, origin=str(source.path), is_package=is_package)
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        path, text, meter = self.sources[module.__name__]
        meter.install(vars(module))
        vars(module)["print"] = _print
        exec(metered(text, str(path)), vars(module))

    def discard(self, names: Iterable[str]) -> None:
        for name in names:
            del self.sources[name]
            sys.modules.pop(name, None)


def _print(*values: object, **options: Any) -> None:
    """Goes with the logs, since a command's stdout may be one JSON object."""
    print(*values, **{"file": sys.stderr, **options})


_finder = _Finder()


class RulesModule(LoadedRules):
    """One imported copy of a game's rules. Raises `RulesError` if they cannot be imported."""

    def __init__(self, path: Path, texts: Mapping[Path, str]) -> None:
        self.path, self.texts = path, texts
        self.files = list(texts)
        self.meter = Meter()
        # Each copy has a name of its own, so that two games may both call theirs `rules`.
        root = f"rules_{next(_numbers)}"
        self._names = [".".join([root, *_module_path(path, file)]) for file in texts]
        for name, (file, text) in zip(self._names, texts.items(), strict=True):
            _finder.sources[name] = _SourceFile(file, text, self.meter)
        weakref.finalize(self, _finder.discard, self._names)
        if _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        self.rules = rules = self._import(root)
        self.words, self.directors = rules.damage_types, rules.directors
        self.telegraphs, self.generators = rules.telegraphs, rules.generators
        self.public_messages, self.hooks = rules.public_messages, rules.hooks
        contents = [(_module_path(path, file), text) for file, text in texts.items()]
        digest = hashlib.sha256(ascii(sorted(contents)).encode()).hexdigest()[:16]
        self.id = RulesId(rules.name, rules.version, digest)

    def _import(self, root: str) -> Rules[Any]:
        self.meter.grant(IMPORT_STEPS)
        try:
            rules = getattr(import_module(root), "rules", None)
            if isinstance(rules, Rules):
                rules.seal()
            self.meter.spend(0)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = self.meter.overrun or error
            told = report(f"{self.path.name} could not be imported", failure)
            raise RulesError(f"{told}{self._hint(failure)}") from None
        if not isinstance(rules, Rules):
            raise RulesError(f'{self.path.name} needs a line like: rules = Rules("my-game", State)')
        return rules

    def _hint(self, error: BaseException) -> str:
        """Only the files that were read are metered, and count towards the digest."""
        if not isinstance(error, ImportError):
            return ""
        is_package, name = self.files != [self.path], error.name or ""
        folder = self.path if is_package else self.path.parent
        is_beside = (folder / f"{name}.py").is_file() or (folder / name).is_dir()
        if is_package:
            return f"\nWithin the rules, write: from . import {name}" if name and is_beside else ""
        return _SEVERAL_FILES if is_beside else ""

    @property
    def module(self) -> ModuleType:
        """The one that has `rules`."""
        return sys.modules[self._names[0].partition(".")[0]]

    @property
    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self._names if name in sys.modules]

    def fresh(self) -> "RulesModule":
        """The same text imported again, as another host would have it."""
        return RulesModule(self.path, self.texts)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a process can hand its children the very text that it read."""
        return RulesModule, (self.path, self.texts)


def rules_of(compiled: CompiledScenario) -> RulesModule:
    """The code of a scenario that has rules."""
    assert isinstance(compiled.rules, RulesModule)
    return compiled.rules


def _module_path(root: Path, file: Path) -> list[str]:
    parts = file.relative_to(root).with_suffix("").parts if file != root else ()
    return [part for part in parts if part != "__init__"]


def load_rules(path: Path) -> RulesModule:
    """Import a Python file, or a package's folder. The path must come from the operator."""
    path = path.absolute()
    if not path.is_dir():
        if path.suffix != ".py":
            raise RulesError(f"{path}: should be a .py file or a package's folder")
        files = [path]
    elif not (path / "__init__.py").is_file():
        raise RulesError(f"{path}: a folder of rules needs an __init__.py")
    elif len(files := list(itertools.islice(_package(path), FILES_MAX + 1))) > FILES_MAX:
        raise RulesError(f"{path}: has more than {FILES_MAX} Python files")
    return RulesModule(path, {file: _read(file) for file in files})


def _package(folder: Path) -> Iterable[Path]:
    yield from (file for file in sorted(folder.glob("*.py")) if file.stem.isidentifier())
    for marker in sorted(folder.glob("*/__init__.py")):
        yield from _package(marker.parent)


def _read(file: Path) -> str:
    try:
        return decode_source(file.read_bytes())
    except OSError as error:
        raise RulesError(f"{file}: {error.strerror}") from None
    except (SyntaxError, UnicodeDecodeError):
        raise RulesError(f"{file}: not UTF-8 text; save it as UTF-8") from None
