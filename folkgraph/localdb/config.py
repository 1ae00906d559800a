"""The files that Neo4j reads when it starts."""

import hashlib
import secrets
from pathlib import Path

from folkgraph.localdb.files import write_private
from folkgraph.localdb.releases import Release

USERNAME = "neo4j"
DATABASE = "neo4j"
HOST = "127.0.0.1"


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
