"""Ends endless loops without a clock: rules are compiled to count their own steps.

Each call and each turn of a loop spends a step, and raises once there are none left. Catching that
is no escape, since the next turn or call raises again. Every host stops at the same step.
"""

import ast
import sys
from collections.abc import Iterator, Sized
from types import CodeType, FrameType
from typing import Any, TypeVar

from hordehost_director.scripting.debugging import stops_at

_METER = "__meter__"
_CONSUMERS = {"all", "any", "dict", "list", "max", "min", "set", "sorted", "sum", "tuple"}
"""Built-ins that loop in C, where neither a step nor a signal can stop them."""
_ITEMS_PER_STEP = 8
_HANDLER_STEPS = 50
"""Raising takes longer with each exception that is being handled, so fewer are allowed."""
_DEBUGGING_STEPS = 10**12

_Node = TypeVar("_Node", bound=ast.AST)


class Overrun(BaseException):
    """Not an `Exception`, so that a handler for those lets it pass."""


class Interruption(Overrun):
    """By the clock, so another host might have let the rules finish."""


class Meter:
    """One for each loaded copy of the rules. Their rooms take turns with it."""

    __slots__ = ("_granted", "left", "overrun", "room", "turn")

    def __init__(self) -> None:
        self.turn = 0
        self.room: object = None
        """The one whose tick is being played."""
        self.grant(0)

    def grant(self, steps: int) -> None:
        self.left = self._granted = steps
        self.overrun: Overrun | None = None
        self.turn += 1

    @property
    def spent(self) -> int:
        return self._granted - self.left

    def spend(self, steps: int = 1) -> bool:
        self.left -= steps
        if self.left < 0:
            why = f"they took more than {self._granted:,} steps; is this an endless loop?"
            self._halt(Overrun(why))
        return True

    def stop(self, why: str) -> None:
        """For whoever watches the clock."""
        if not isinstance(self.overrun, Interruption):
            self.overrun = None
        self._halt(Interruption(why))

    def pause(self) -> bool:
        """Whether a `breakpoint()` stops. What is typed there must not use up the turn's steps."""
        if stops := stops_at(sys._getframe(1)):
            self.left += _DEBUGGING_STEPS
            self._granted += _DEBUGGING_STEPS
        return stops

    def _halt(self, error: Overrun) -> None:
        """Raise now, and at every later step of this turn."""
        self.left = -1
        self.overrun = self.overrun or error
        raise error

    def consumed(self, items: Any) -> Any:
        if isinstance(items, Sized):
            self.spend(len(items) // _ITEMS_PER_STEP)
        elif isinstance(items, Iterator):
            return (item for item in items if self.spend())
        return items

    def install(self, namespace: dict[str, Any]) -> None:
        """Put it where `metered` code looks for it."""
        namespace[_METER] = self


def meter_at(frame: FrameType | None) -> Meter | None:
    """The meter of the rules that a stack is within, if any."""
    while frame and _METER not in frame.f_globals:
        frame = frame.f_back
    return frame.f_globals[_METER] if frame else None


def metered(source: str, file: str) -> CodeType:
    _Metering().visit(tree := ast.parse(source, file))
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


def _call(method: str, at: ast.AST, *args: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(_METER, ast.Load()), method, ast.Load())
    return _on_first_line(ast.Call(function, list(args), []), at)


def _on_first_line(node: _Node, of: Any) -> _Node:
    vars(node).update(lineno=of.lineno, end_lineno=of.lineno, col_offset=0, end_col_offset=0)
    return node


class _Metering(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.AsyncFor():
                node.body.insert(0, _on_first_line(ast.Expr(_call("spend", node)), node))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                after_docstring = ast.get_docstring(node) is not None
                spend = ast.Expr(_call("spend", node))
                node.body.insert(after_docstring, _on_first_line(spend, node))
            case ast.ExceptHandler():
                spend = ast.Expr(_call("spend", node, ast.Constant(_HANDLER_STEPS)))
                node.body.insert(0, _on_first_line(spend, node))
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [_call("spend", node), node.body])
            case ast.comprehension():
                node.ifs.insert(0, _call("spend", node.iter))
            case ast.Call(ast.Name("breakpoint")):
                return ast.copy_location(ast.BoolOp(ast.And(), [_call("pause", node), node]), node)
            case ast.Call(ast.Name(name), [first]) if name in _CONSUMERS:
                if not isinstance(first, ast.Starred | ast.GeneratorExp):
                    node.args = [_call("consumed", first, first)]
        return node
