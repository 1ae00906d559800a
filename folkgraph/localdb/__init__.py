"""The managed Neo4j: installing it, starting and stopping it, and importing into it."""

from folkgraph.localdb.record import Address, ServerStatus
from folkgraph.localdb.server import ManagedServer

__all__ = ["Address", "ManagedServer", "ServerStatus"]
