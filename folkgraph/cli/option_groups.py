"""Options that belong together, declared once as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any

Command = Callable[..., None]


def with_option_group(name: str, group: type[Any]) -> Callable[[Command], Command]:
    """Replace a command's parameter `name` by the group's options, except those that the command has itself."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command, eval_str=True)
        own = list(signature.parameters.values())
        added = [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type)
            for field in fields(group)
            if field.name not in signature.parameters
        ]
        position = list(signature.parameters).index(name)
        parameters = [*own[:position], *added, *own[position + 1 :]]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            values = group(**{parameter.name: arguments.pop(parameter.name) for parameter in added})
            command(**{name: values}, **arguments)

        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
