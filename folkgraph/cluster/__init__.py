"""Dask's distributed scheduler. Importing this package does not import Dask."""

from folkgraph.cluster.clients import connected, translated, workers_of
from folkgraph.cluster.mapping import map_in_order

__all__ = ["connected", "map_in_order", "translated", "workers_of"]
