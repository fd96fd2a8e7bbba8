"""A YAML or JSON file that remembers its lines, and errors that name them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from hordehost_director.scenario.fields import Undefined, Unknown, snake_case
from hordehost_protocol.errors import UserError, choices

FILE_BYTES_MAX = 1024 * 1024
VALUES_MAX = 500_000
NESTING_MAX = 32
FAULTS_MAX = 200

Location: TypeAlias = tuple[str | int, ...]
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
    faults = [Fault(error["loc"], _explain(error)) for error in errors[:faults_max]]
    if more := len(errors[faults_max:]):
        faults.append(Fault((), f"has {more:,} more faults"))
    raise Faults(faults)


def _explain(error: ErrorDetails) -> str:
    given, text = error["input"], error["msg"].removeprefix("Value error, ")
    if isinstance(given, Unknown):
        return f"unknown field; {choices(error['loc'][-1], given.allowed)}"
    match error["type"]:
        case "missing":
            return "is required"
        case "literal_error":
            allowed = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{given!r:.60} is not allowed; {choices(given, allowed)}"
        case "model_type" | "dict_type":
            text = "should be a mapping of fields"
        case "value_error":
            cause = error["ctx"]["error"]
            return cause.explain() if isinstance(cause, Undefined) else text
    text = text.removeprefix("Input ")
    return text if isinstance(given, dict | list) else f"{text}, not {str(given)[:60]!r}"


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._included: dict[Location, Document] = {}
        yaml = YAML(typ="safe", pure=True)
        text = self._read()
        try:
            self._root: Node | None = yaml.compose(text)
            if self._root is None:
                raise ScenarioError(f"{path}: the file is empty")
            _check_size(path, self._root)
            self.data: Any = _unshared(yaml.constructor.construct_document(self._root))
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ScenarioError(f"{path}:{line}: {_syntax_fault(error, text)}") from None
        except (YAMLError, ValueError, TypeError) as error:
            raise ScenarioError(f"{path}: {str(error).splitlines()[0]}") from None
        except RecursionError:
            raise ScenarioError(f"{path}: nested more than {NESTING_MAX} deep") from None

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

    def error(self, faults: Sequence[Fault]) -> ScenarioError:
        located = sorted(dict.fromkeys(self._locate(fault) for fault in faults))
        return ScenarioError("\n".join(f"{path}:{line}: {text}" for path, line, text in located))

    def _locate(self, fault: Fault) -> tuple[Path, int, str]:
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


def _check_size(path: Path, root: Node) -> None:
    """Count values as they will be once aliases are expanded, which can be exponentially many."""
    level, total = [root], 0
    for _ in range(NESTING_MAX):
        inner: list[Node] = []
        for node in level:
            if isinstance(node, MappingNode):
                inner += (part for pair in node.value for part in pair)
            elif isinstance(node, SequenceNode):
                inner += node.value
            if total + len(inner) > VALUES_MAX:
                raise ScenarioError(f"{path}: more than {VALUES_MAX:,} values")
        if not inner:
            return
        level, total = inner, total + len(inner)
    raise ScenarioError(f"{path}: nested more than {NESTING_MAX} deep")


def _unshared(data: Any) -> Any:
    """A copy in which an alias no longer shares its anchor's value, so that each can be edited."""
    if isinstance(data, str):
        # JSON escapes an emoji as two surrogates, which YAML leaves apart.
        return data.encode("utf-16", "surrogatepass").decode("utf-16")
    if isinstance(data, dict):
        return {_unshared(key): _unshared(value) for key, value in data.items()}
    return [_unshared(value) for value in data] if isinstance(data, list) else data


def _syntax_fault(error: MarkedYAMLError, text: str) -> str:
    problem = str(error.problem)
    if "'\\t'" in problem:
        return "a tab is used for indentation; use spaces"
    if problem.startswith("found duplicate key"):
        return f"the key {problem.split(chr(34))[1]!r} is given twice"
    if (at := text.find(":\N{NO-BREAK SPACE}")) >= 0:
        line = text.count("\n", 0, at) + 1
        return f"a colon on line {line} is followed by a no-break space; use a plain one"
    return f"{problem} {error.context}" if error.context else problem
