"""A game's own requests. They are checked, charged for and answered like the built-in ones."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, create_model
from pydantic_core import to_jsonable_python

from hordehost_director.directors.actions import Action
from hordehost_director.scripting.values import require_order


class Message(Action):
    model_config = ConfigDict(use_attribute_docstrings=False)

    effort = 40
    handler: ClassVar[Callable[..., Any]]
    from_admins: ClassVar[bool]

    @classmethod
    def arguments(cls) -> dict[str, str | list[Any]]:
        """Enough to make a form from: each one's choices, or else `text` or `json`."""
        own = (each for each in cls.model_fields.items() if each[0] not in Message.model_fields)
        return {name: _takes(field.annotation) for name, field in own}


def _takes(annotation: Any) -> str | list[Any]:
    if get_origin(annotation) is Literal:
        return [to_jsonable_python(each) for each in get_args(annotation)]
    return "text" if annotation in (str, str | None) else "json"


def message_action(handler: Callable[..., Any], from_admins: bool) -> type[Message]:
    """An action whose fields are the handler's parameters, after `game` and any `player`."""
    hints = get_type_hints(handler, include_extras=True)
    fields: dict[str, Any] = {}
    for each in list(inspect.signature(handler).parameters.values())[2 - from_admins :]:
        named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        if not named or each.name not in hints:
            raise TypeError(f"{handler.__name__}: `{each.name}` should be named and annotated")
        if each.name.startswith("_") or each.name in (*dir(Message), *Message.__class_vars__):
            raise TypeError(f"{handler.__name__}: call `{each.name}` something else")
        default = Field() if each.default is each.empty else each.default
        fields[each.name] = hints[each.name], default
    action = create_model(handler.__name__, __base__=Message, **fields)
    require_order(action.__pydantic_core_schema__, f"an argument of {handler.__name__}")
    action.handler, action.from_admins = handler, from_admins
    action.open_to = "admins" if from_admins else "anyone"
    return action
