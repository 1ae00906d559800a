"""FolkRank for tagging data. Names load on first use, so that a command imports only what it runs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy as Folksonomy
    from folkgraph.data import read as read
    from folkgraph.data.scored import Scored as Scored
    from folkgraph.engine import connect as connect
    from folkgraph.errors import FolkGraphError as FolkGraphError
    from folkgraph.evaluation import evaluate as evaluate
    from folkgraph.ranking import FolkRank as FolkRank
    from folkgraph.ranking import Query as Query

_PACKAGE_OF = {
    "FolkGraphError": "errors",
    "FolkRank": "ranking",
    "Folksonomy": "data",
    "Query": "ranking",
    "Scored": "data.scored",
    "connect": "engine",
    "evaluate": "evaluation",
    "read": "data",
}
__all__ = list(_PACKAGE_OF)


def __getattr__(name: str) -> object:
    if name not in _PACKAGE_OF:
        raise AttributeError(f"module 'folkgraph' has no attribute {name!r}")
    return getattr(import_module(f"folkgraph.{_PACKAGE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
