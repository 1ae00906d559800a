"""Adapted PageRank and FolkRank over a folksonomy: seeds, whole rankings, explanations and trends."""
