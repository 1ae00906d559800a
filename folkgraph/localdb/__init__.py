"""The managed Neo4j: installing it, starting and stopping it, and importing into it."""

from folkgraph.localdb.server import Address, ManagedServer, ServerStatus

__all__ = ["Address", "ManagedServer", "ServerStatus"]
