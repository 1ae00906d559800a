"""The Neo4j releases that can be run, and their jars: downloaded once for all homes, and verified by a manifest."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from folkgraph.atomic_files import replacing
from folkgraph.errors import ServerError
from folkgraph.localdb.processes import locked
from folkgraph.progress import Progress, silent

if TYPE_CHECKING:
    import requests

MANIFEST_HEADER = "# folkgraph jar manifest 1: group:artifact:version[:classifier], bytes, SHA-256"
_CONNECTIONS = 8
_MIRROR_ADVICE = "set FOLKGRAPH_MAVEN_MIRROR to another Maven repository, or NEO4J_URI to a server of your own"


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


@dataclass(frozen=True)
class Jar:
    coordinates: str
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        """Includes the group, because two groups may have an artifact of one name."""
        return self.coordinates.replace(":", "-") + ".jar"

    @property
    def repository_path(self) -> str:
        group, artifact, version, *classifier = self.coordinates.split(":")
        return "/".join([*group.split("."), artifact, version, "-".join([artifact, version, *classifier]) + ".jar"])


def read_manifest(path: Path) -> list[Jar]:
    rows = (line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return [Jar(coordinates, int(size), sha256) for coordinates, size, sha256 in rows]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("FOLKGRAPH_CACHE") or platformdirs.user_cache_dir("folkgraph")).expanduser().resolve()


def install(release: Release, progress: Progress = silent) -> Path:
    """The folder that holds exactly the release's jars."""
    folder = cache_folder() / f"neo4j-{release.version}-{sha256_of(release.manifest)[:8]}" / "lib"
    fetch(read_manifest(release.manifest), folder, progress)
    return folder


def fetch(jars: Sequence[Jar], folder: Path, progress: Progress = silent) -> None:
    """Download into `folder` each jar that is missing or damaged."""
    if not _lacking(jars, folder):
        return
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder.with_suffix(".lock"), progress):
        if lacking := _lacking(jars, folder):
            for draft in [path for path in folder.iterdir() if path.suffix != ".jar"]:  # of a killed download
                draft.unlink()
            _download_all(lacking, folder, progress)


def _lacking(jars: Sequence[Jar], folder: Path) -> list[Jar]:
    def is_intact(jar: Jar) -> bool:
        path = folder / jar.file_name
        return path.is_file() and sha256_of(path) == jar.sha256

    with ThreadPoolExecutor() as pool:
        return [jar for jar, intact in zip(jars, pool.map(is_intact, jars), strict=True) if not intact]


def _download_all(jars: Sequence[Jar], folder: Path, progress: Progress) -> None:
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    repository = (os.environ.get("FOLKGRAPH_MAVEN_MIRROR") or MAVEN_CENTRAL_URL).rstrip("/")
    done, total = 0, sum(jar.size for jar in jars)
    counting = threading.Lock()

    def advance(size: int) -> None:
        nonlocal done
        with counting:
            done += size
            progress("Downloading Neo4j", done, total)

    advance(0)
    retry = Retry(2, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
    with requests.Session() as session, ThreadPoolExecutor(_CONNECTIONS) as pool:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        # Leaving `map` on an error or Ctrl-C cancels the downloads that have not begun.
        list(pool.map(lambda jar: _download(session, repository, jar, folder, advance), jars))


def _download(
    session: "requests.Session", repository: str, jar: Jar, folder: Path, advance: Callable[[int], None]
) -> None:
    import requests

    digest = hashlib.sha256()
    try:
        with (
            session.get(f"{repository}/{jar.repository_path}", stream=True, timeout=30) as response,
            replacing(folder / jar.file_name) as file,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(1 << 18):
                digest.update(chunk)
                advance(file.write(chunk))
                if file.tell() > jar.size:
                    break
            if digest.hexdigest() != jar.sha256:
                raise ServerError(
                    f"The download of {jar.coordinates} does not match its SHA-256 sum, and was discarded. "
                    f"Try again, or {_MIRROR_ADVICE}."
                )
    except requests.RequestException as error:
        # The error's own text holds the URL, and a mirror's URL may hold a password.
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise ServerError(
            f"Cannot download Neo4j's {jar.coordinates} ({cause}). Check the network and try again, which keeps "
            f"the finished files, or {_MIRROR_ADVICE}."
        ) from None
