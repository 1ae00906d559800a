"""Write the manifest of a Neo4j release's jars: python scripts/make_manifest.py 5.26.30

It needs `mvn`, whose resolver decides which jars make up the server, and the release in localdb/releases.py.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from folkgraph.localdb.releases import MANIFEST_HEADER, RELEASES, sha256_of

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>folkgraph</groupId><artifactId>manifest</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
  </dependency></dependencies>
</project>"""
LISTED_JAR = re.compile(
    r"(?P<name>[^\s:]+:[^:]+):jar(?P<classifier>:[^:]+)?:(?P<version>[^:]+):(?:compile|runtime):(?P<path>.+?\.jar)(\s|$)"
)


def resolve(version: str) -> str:
    """Maven's listing of the runtime class path."""
    maven = shutil.which("mvn") or sys.exit("Install Maven: `mvn` is not on the PATH.")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version=version), "utf-8")
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:list"
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=jars.txt"]
        subprocess.run([maven, "--batch-mode", "--quiet", "--strict-checksums", goal, *options], cwd=folder, check=True)
        return Path(folder, "jars.txt").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", choices=RELEASES)
    release = RELEASES[parser.parse_args().release]
    rows = []
    for jar in filter(None, map(LISTED_JAR.search, resolve(release.version).splitlines())):
        path = Path(jar["path"])
        rows.append(f"{jar['name']}:{jar['version']}{jar['classifier'] or ''} {path.stat().st_size} {sha256_of(path)}")
    release.manifest.write_text("\n".join([MANIFEST_HEADER, *sorted(rows), ""]), "utf-8")
    print(f"{release.manifest}: {len(rows)} jars")


if __name__ == "__main__":
    main()
