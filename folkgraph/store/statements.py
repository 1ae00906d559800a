"""The files of `cypher/`."""

from functools import cache
from pathlib import Path

from folkgraph.settings import Kind

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
CYPHER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


def label(kind: Kind) -> str:
    return kind.capitalize()


@cache
def statement(name: str, kind: Kind | None = None) -> str:
    """A statement of `cypher/store`. The kind's label replaces `:Kind`, since a label parameter would use no index."""
    text = (CYPHER / "store" / f"{name}.cypher").read_text(encoding="utf-8")
    return text.replace(":Kind", f":{label(kind)}") if kind else text
