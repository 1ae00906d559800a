"""Adapted PageRank and FolkRank over a folksonomy in memory."""

from folkgraph.ranking.explanation import Explanation
from folkgraph.ranking.folkrank import FolkRank
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.results import Ranking, Recommendation
from folkgraph.ranking.seeds import Query
from folkgraph.ranking.trends import Trends

__all__ = ["Explanation", "FolkRank", "Query", "Ranker", "Ranking", "Recommendation", "Trends"]
