"""A folksonomy in Neo4j, as Python code uses it."""

from folkgraph.engine.editing import Editing
from folkgraph.engine.ranks import Ranks


class Graph(Editing, Ranks):
    """Made by `connect()`. Close it, or use it in a `with` block."""
