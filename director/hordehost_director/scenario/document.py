"""A YAML or JSON file that remembers its lines, and errors that name them."""

import copy
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from hordehost_director.scenario.fields import Undefined, Unknown, snake_case
from hordehost_director.scenario.yaml_text import TooLarge, odd_space, parse, syntax_fault
from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.validation import Location as Location
from hordehost_protocol.validation import explain, location
from hordehost_world.nav.importers.signatures import HEAD_BYTES, wrong_kind

FILE_BYTES_MAX = 1024 * 1024
FAULTS_MAX = 200

_M = TypeVar("_M", bound=BaseModel)


class Fault(NamedTuple):
    at: Location
    text: str


class ScenarioError(UserError):
    """Everything that is wrong with a file, one line each."""


class Faults(UserError):
    """Faults in settings, before a document has told which lines they are on."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("; ".join(f"{dotted(at)}: {text}" for at, text in self.faults))


def dotted(at: Location) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in at)
    return "".join(steps).lstrip(".") or "top level"


def validate(
    model: type[_M], data: Any, vocabulary: Mapping[str, Any], faults_max: int = FAULTS_MAX
) -> _M:
    try:
        return model.model_validate(data, context=vocabulary)
    except ValidationError as error:
        errors = error.errors(include_url=False)
    faults = [Fault(location(error), _explain(error)) for error in errors[:faults_max]]
    if more := len(errors[faults_max:]):
        faults.append(Fault((), f"has {more:,} more faults"))
    raise Faults(faults)


def _explain(error: ErrorDetails) -> str:
    if isinstance(given := error["input"], Unknown):
        return f"unknown field; {choices(error['loc'][-1], given.allowed)}"
    cause = error.get("ctx", {}).get("error")
    return cause.explain() if isinstance(cause, Undefined) else explain(error, quote=True)


class _Level(NamedTuple):
    name: str
    scenario: "Document"
    inherited: Container[str]
    """The top-level fields that are written in the scenario, and not in the level."""


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._included: dict[Location, Document] = {}
        self._level: _Level | None = None
        self._text = self._read()
        if refusal := wrong_kind(path, self._text[:HEAD_BYTES].encode()):
            raise ScenarioError(f"{path}: {refusal}")
        try:
            self._root, data = parse(self._text)
            self.data: Any = _unshared(data)
        except TooLarge as error:
            raise ScenarioError(f"{path}:{error.line}: {error}") from None
        except MarkedYAMLError as error:
            line, cause = syntax_fault(error, self._text)
            raise ScenarioError(f"{path}:{line}: {cause or _in_parsers_words(error)}") from None
        except (YAMLError, ValueError, TypeError) as error:
            raise ScenarioError(f"{path}: {str(error).splitlines()[0]}") from None
        if self._root is None:
            raise ScenarioError(f"{path}: the file is empty")
        if isinstance(data, str) and (odd := odd_space(self._text)):
            raise ScenarioError(f"{path}:{odd[0]}: {odd[1]}")

    def _read(self) -> str:
        try:
            if self.path.stat().st_size > FILE_BYTES_MAX:
                raise ScenarioError(f"{self.path}: larger than {FILE_BYTES_MAX // 2**20} MiB")
            return self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise ScenarioError(f"{self.path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ScenarioError(f"{self.path}: not UTF-8 text; save it as UTF-8") from None

    def include(self, at: Location, name: str) -> Any:
        """The data of the file that the value `at` names. Faults within it will point there."""
        self._included[at] = Document(self.path.parent / name)
        return self._included[at].data

    def level(self, name: str, data: Any, inherited: Container[str]) -> "Document":
        """A level's block or included file, as a document that has this data."""
        at = "levels", name
        part = copy.copy(self._included.get(at, self))
        part.data, part._included, part._level = data, {}, _Level(name, self, inherited)
        for step in () if at in self._included else at:
            if part._root and (found := _child(part._root, step)):
                part._root = found[0]
        return part

    def error(self, faults: Sequence[Fault]) -> ScenarioError:
        located = sorted(dict.fromkeys(self._locate(fault) for fault in faults))
        for each in (self, *self._included.values()):
            if any(path == each.path for path, *_ in located) and (odd := odd_space(each._text)):
                located.insert(0, (each.path, *odd))
        level = f" (in the level {self._level.name!r})" if self._level else ""
        lines = (f"{path}:{line}: {text}{level}" for path, line, text in located)
        return ScenarioError("\n".join(lines))

    def _locate(self, fault: Fault) -> tuple[Path, int, str]:
        if self._level and fault.at and fault.at[0] in self._level.inherited:
            return self._level.scenario._locate(fault)
        for at, included in self._included.items():
            if fault.at[: len(at)] == at:
                return included._locate(Fault(fault.at[len(at) :], fault.text))
        assert self._root is not None
        node, line, named = self._root, self._root.start_mark.line, ""
        for step in fault.at:
            # A short form, such as a bare list of waves, has fewer levels than its model.
            if found := _child(node, step):
                node, line = found
                if isinstance(step, int) and (name := _child(node, "name")):
                    named = f" (in {name[0].value!r})" if isinstance(name[0].value, str) else ""
        return self.path, line + 1, f"{dotted(fault.at)}{named}: {fault.text}"


def _child(node: Node, step: str | int) -> tuple[Node, int] | None:
    if isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
        return node.value[step], node.value[step].start_mark.line
    if isinstance(node, MappingNode):
        for key, value in reversed(node.value):
            if step in (key.value, snake_case(str(key.value))):
                return value, key.start_mark.line
            if key.value == "values" and (found := _child(value, step)):
                return found
    return None


def _unshared(data: Any) -> Any:
    """A copy in which an alias no longer shares its anchor's value, so that each can be edited."""
    if isinstance(data, str):
        # JSON escapes an emoji as two surrogates, which YAML leaves apart.
        return data.encode("utf-16", "surrogatepass").decode("utf-16")
    if isinstance(data, dict):
        return {_unshared(key): _unshared(value) for key, value in data.items()}
    return [_unshared(value) for value in data] if isinstance(data, list) else data


def _in_parsers_words(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if problem.startswith("found duplicate key"):
        return f"the key {problem.split(chr(34))[1]!r} is given twice"
    return f"{problem} {error.context}" if error.context else problem
