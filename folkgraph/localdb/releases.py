"""The Neo4j releases that can be run. Each has a manifest of its jars in `manifests/`."""

from dataclasses import dataclass, field
from pathlib import Path

from folkgraph.errors import ServerError


@dataclass(frozen=True)
class Release:
    version: str
    java_versions: tuple[int, ...]
    main_class: str
    # Neo4j refuses to start on a key it does not know, so newer switches cannot go in the common settings.
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def manifest(self) -> Path:
        return Path(__file__).with_name("manifests") / f"{self.version}.txt"


_LONG_TERM = Release("5.26.30", (17, 21), "org.neo4j.server.CommunityEntryPoint")
_LATEST = Release(
    "2026.08.1",
    (21, 25),
    "org.neo4j.server.Neo4jCommunity",
    {
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",
        "db.query.default_language": "CYPHER_25",
    },
)
RELEASES = {release.version: release for release in (_LONG_TERM, _LATEST)}
DEFAULT_RELEASE = _LONG_TERM.version


def release_named(version: str) -> Release:
    if version not in RELEASES:
        raise ServerError(f"There is no manifest for Neo4j {version}. Choose {' or '.join(RELEASES)}.")
    return RELEASES[version]
