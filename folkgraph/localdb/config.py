"""What Neo4j is given when it starts: its settings, its first password and its memory."""

import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path

import psutil

from folkgraph.atomic_files import replacing
from folkgraph.localdb.releases import Release

USERNAME = "neo4j"
DATABASE = "neo4j"
HOST = "127.0.0.1"
# What a ranked store with its indexes takes for each assignment, as measured on a crawl of 18 M.
STORE_BYTES_PER_ASSIGNMENT = 273
_SMALLEST_MB = 512
_LARGEST_HEAP_MB = 4096
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def common_settings(release: Release) -> dict[str, str]:
    """What every server gets, in a container too: no reporting, a quick stop and small logs."""
    return {
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        # Unset, it lets LOAD CSV read every file of the machine.
        "server.directories.import": "import",
        **release.settings,
    }


def write_settings(folder: Path, release: Release, settings: dict[str, str]) -> None:
    """Write `conf/neo4j.conf` in a Neo4j home folder."""
    local = {"server.default_listen_address": HOST, "server.http.enabled": "false"}
    lines = [f"{key}={value}\n" for key, value in (common_settings(release) | local | settings).items()]
    write_private(folder / "conf" / "neo4j.conf", "# folkgraph rewrites this file at every start.\n" + "".join(lines))


def listening_on(port: int) -> dict[str, str]:
    return {f"server.bolt.{name}_address": f"{HOST}:{port}" for name in ("listen", "advertised")}


def write_first_password(folder: Path, password: str) -> None:
    """Write the salted hash that `neo4j-admin dbms set-initial-password` would.

    That command shows the password in the process list, and changing it after the start would leave a moment in which
    the well-known default works.
    """
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    line = f"{USERNAME}:SHA-256,{digest.hex().upper()},{salt.hex().upper()},{rounds}:\n"
    write_private(folder / "data" / "dbms" / "auth.ini", line)


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, private=True) as file:
        file.write(text.encode())


@dataclass(frozen=True)
class Memory:
    """Upper limits. The server takes memory as it needs it."""

    heap_mb: int
    page_cache_mb: int

    def covers(self, other: "Memory") -> bool:
        return self.heap_mb >= other.heap_mb and self.page_cache_mb >= other.page_cache_mb


def memory_for(store_bytes: int, machine_mb: int) -> Memory:
    """A page cache that holds the store, and a heap twice that, each within a quarter of the machine.

    Sizes are powers of two, so that growing data seldom needs a restart.
    """
    store_mb = 1 << (store_bytes * 5 // 4 >> 20).bit_length()
    share_mb = machine_mb // 4
    return Memory(
        heap_mb=min(max(2 * store_mb, _SMALLEST_MB), _LARGEST_HEAP_MB, max(share_mb, _SMALLEST_MB)),
        page_cache_mb=min(max(store_mb, _SMALLEST_MB), share_mb),
    )


def machine_memory_mb() -> int:
    """The machine's memory, or the limit of the container that this runs in."""
    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())]) >> 20
