"""Adapted PageRank and FolkRank over a folksonomy in memory."""

from folkgraph.ranking.folkrank import FolkRank
from folkgraph.ranking.results import Ranking

__all__ = ["FolkRank", "Ranking"]
