"""Write docs/reference/python.md from the public docstrings: python scripts/make_python_reference.py"""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import folkgraph

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "python.md"
INTRODUCTION = """\
# Python

<!-- Made by scripts/make_python_reference.py. Edit the docstrings, not this page. -->

These names are imported from `folkgraph`. A `kind` is `"user"`, `"tag"` or `"resource"`. A pandas or Polars frame or an
Arrow table goes wherever a file does. `progress` is called with a step's label, the amount done and the total. Data,
lists and reports have `to_pandas()`, and show as tables in a notebook.
"""
# A public name that is in no list goes under "Results" or "Errors".
SECTIONS = {
    "Data": ["read", "Folksonomy"],
    "Ranking in memory": ["FolkRank", "Query", "Ranking", "Trends", "autotag", "evaluate", "Recommender", "Report"],
    "The database": ["connect", "Graph"],
}
# Members that only folkgraph's own modules need.
INTERNAL = {
    "Folksonomy": {
        "find",
        "fingerprint",
        "from_ids",
        "ids",
        "lower_cased",
        "names",
        "post_starts",
        "posts_of",
        "triples",
    },
    "FolkRank": {"explain_all", "name", "rank_seeds", "sharing", "tables", "vocabulary"},
    "Query": {"of"},
    "Ranking": {"named", "solved", "vocabulary"},
    "ReadReport": {"gaps", "origin"},
    "Report": {"header", "legend", "ranked", "rows"},
}


def call(name: str, function: Any) -> str:
    """The signature, with defaults and without types."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return name + re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))


def described(thing: Any) -> str:
    """The docstring that someone wrote, on one line. Python makes one up for a record."""
    text = " ".join((thing.__doc__ or "").split())
    return "" if text.startswith(f"{getattr(thing, '__name__', '')}(") else text


def members(cls: type) -> dict[str, Any]:
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("folkgraph")]
    hidden = INTERNAL.get(cls.__name__, ())
    return {name: value for base in ours for name, value in vars(base).items() if name[0] != "_" and name not in hidden}


def attributes(cls: type) -> list[str]:
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    computed = [name for name, value in members(cls).items() if isinstance(value, property | cached_property)]
    names = [*fields, *getattr(cls, "_fields", ()), *computed]
    return [name for name in names if name[0] != "_" and name not in INTERNAL.get(cls.__name__, ())]


def methods(cls: type) -> Iterator[str]:
    if cls is folkgraph.FolkRank:  # the other classes are made for you, or from their fields
        yield f"- `{call(cls.__name__, cls.__init__)}`: {described(cls.__init__)}"
    for name in members(cls):
        method = getattr(cls, name)
        # The introduction speaks for every plain `to_pandas()`.
        if callable(method) and call(name, method) != "to_pandas()":
            yield f"- `{call(name, method)}`: {described(method)}"


def summary(cls: type) -> str:
    names = ", ".join(f"`{name}`" for name in attributes(cls))
    return f"{described(cls)} Attributes: {names}.".strip() if names else described(cls)


def entry(name: str) -> str:
    thing = getattr(folkgraph, name)
    if inspect.isclass(thing):
        return "\n".join([f"### {name}\n\n{summary(thing)}\n", *methods(thing)]).strip() + "\n"
    return f"### {name}\n\n`{call(name, thing)}`\n\n{described(thing)}\n"


def brief(cls: type) -> str:
    parent = cls.__base__.__name__ if issubclass(cls.__base__, folkgraph.InputError) else None
    lines = [f"- `{cls.__name__}`{f' (an `{parent}`)' if parent else ''}: {summary(cls)}", *methods(cls)]
    return "\n  ".join(lines)


def reference() -> str:
    parts = [INTRODUCTION]
    for title, names in SECTIONS.items():
        parts += [f"## {title}\n", *map(entry, names)]
    placed = {name for names in SECTIONS.values() for name in names}
    others = [getattr(folkgraph, name) for name in sorted(set(folkgraph.__all__) - placed)]
    classes = [thing for thing in others if not inspect.ismodule(thing)]
    for title, are_errors in ("Results", False), ("Errors", True):
        lines = [brief(cls) for cls in classes if issubclass(cls, Exception) == are_errors]
        parts.append("\n".join([f"## {title}\n", *lines, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
