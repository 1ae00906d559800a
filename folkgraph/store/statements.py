"""The files of `cypher/`, and the one way to fill in what Cypher cannot take as a parameter."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from folkgraph.settings import Kind

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
CYPHER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def _code(name: str) -> str:
    lines = (CYPHER / "store" / f"{name}.cypher").read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("//"))


def statement(name: str, kind: Kind | None = None, /, **parts: str) -> str:
    """A file of `cypher/store`, filled in. A kind's label is the part `label`."""
    return filled(_code(name), **parts, **({"label": label(kind)} if kind else {}))


def filled(text: str, /, **parts: str) -> str:
    """With each part in the place of its name in capitals. It takes one pass, so a part's own text stays as it is."""
    return re.sub("|".join(parts).upper(), lambda word: parts[word[0].lower()], text) if parts else text


def label(kind: Kind) -> str:
    return kind.capitalize()


def quoted(name: str) -> str:
    """Any label or key as an identifier. Cypher reads \\u escapes even between backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def any_of(labels: Iterable[str]) -> str:
    """A label expression. The empty string stands for nodes with no label."""
    return "|".join(quoted(label) if label else "!%" for label in labels) or "%&!%"


class Index(NamedTuple):
    """A line of `schema.cypher`."""

    command: str
    type: str  # CONSTRAINT or RANGE
    name: str
    label: str
    key: str


@cache
def native_indexes() -> list[Index]:
    line = r"^(CREATE (\w+) .*?(folkgraph_\w+).*?:(\w+)\).*?\.(\w+).*);$"
    return [Index(*found) for found in re.findall(line, _code("schema"), re.MULTILINE)]
