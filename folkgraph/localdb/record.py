"""`server.json`: what one command leaves for the next about the managed server."""

import json
import os
import random
import socket
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from folkgraph.errors import ServerError
from folkgraph.localdb.config import HOST, USERNAME, write_private

FORMAT = 1
_FILE = "server.json"
_SPARE = Path("data", _FILE)
# Below the ports that systems hand to outgoing connections, so that a kept port stays free.
_PORTS = range(17_000, 32_000)


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)

    def environment(self) -> dict[str, str]:
        """The settings that reach this server."""
        return {"NEO4J_URI": self.uri, "NEO4J_USERNAME": self.username, "NEO4J_PASSWORD": self.password}


@dataclass(frozen=True)
class ServerStatus:
    running: bool
    release: str
    folder: Path
    uri: str | None = None
    pid: int | None = None
    heap_mb: int | None = None
    page_cache_mb: int | None = None


@dataclass
class ServerRecord:
    release: str
    port: int
    password: str = field(repr=False)
    # What the last command intended. Whether the process lives is always looked up.
    phase: Literal["stopped", "starting", "running"] = "stopped"
    pid: int | None = None
    heap_mb: int = 0
    page_cache_mb: int = 0
    runtime: dict[str, str] = field(default_factory=dict)

    @property
    def address(self) -> Address:
        return Address(f"bolt://{HOST}:{self.port}", USERNAME, self.password)

    def save(self, neo4j_home: Path) -> None:
        self._write(neo4j_home / _FILE)

    def save_spare(self, neo4j_home: Path) -> None:
        """A copy of what lasts, beside the accounts. Without the password, they could only be discarded."""
        ServerRecord(self.release, self.port, self.password)._write(neo4j_home / _SPARE)

    def _write(self, path: Path) -> None:
        write_private(path, json.dumps({"format": FORMAT, **asdict(self)}, indent=2))


def read_record(neo4j_home: Path) -> ServerRecord | None:
    return _read(neo4j_home / _FILE) or _read(neo4j_home / _SPARE)


def _read(path: Path) -> ServerRecord | None:
    try:
        fields = dict(json.loads(path.read_bytes()))
        if fields.pop("format") > FORMAT:
            raise ServerError(f"{path} was written by a newer folkgraph. Upgrade, or choose another FOLKGRAPH_HOME.")
        return ServerRecord(**fields)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError):
        raise ServerError(f"{path} is damaged. Delete it and try again: the data stays.") from None


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # Connections that linger after a stop do not hinder Neo4j. On Windows this option would share a live port.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True


def free_port() -> int:
    # The system's generator, so that programs which seed `random` do not all choose one port.
    for port in random.SystemRandom().sample(_PORTS, 100):
        if is_free(port):
            return port
    raise ServerError(f"Cannot listen on any port of {HOST}. Allow that, or set NEO4J_URI to a server of your own.")
