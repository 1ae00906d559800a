"""Dask's distributed scheduler. Importing this package does not import Dask."""

from folkgraph.cluster.clients import client_of, translated, workers_of
from folkgraph.cluster.tasks import keeping, map_in_order

__all__ = ["client_of", "keeping", "map_in_order", "translated", "workers_of"]
