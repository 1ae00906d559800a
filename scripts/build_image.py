"""Build a Neo4j image for the tests where the official one cannot be pulled: python scripts/build_image.py

It runs as root on Debian or Ubuntu, with debootstrap and Podman, and packs this machine's Java and the verified jars.
The same Debian, with Python and without Neo4j, becomes the base on which check_image.py builds deploy/Dockerfile.
"""

import argparse
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from folkgraph.errors import FolkGraphError
from folkgraph.localdb.config import common_settings
from folkgraph.localdb.releases import DEFAULT_RELEASE, RELEASES, Release, install
from folkgraph.localdb.runtime import JVM_OPTIONS, find_java

PYTHON_BASE = "localhost/folkgraph-python"
# It reads NEO4J_AUTH and NEO4J_some_setting__name as the official image does.
START_SCRIPT = """#!/bin/bash
set -eu
cp /neo4j/defaults.conf /neo4j/conf/neo4j.conf
for name in $(compgen -e | grep '^NEO4J_[a-z]'); do
    key=$(sed 's/^NEO4J_//; s/_/./g; s/\\.\\./_/g' <<<"$name")
    sed -i "/^$key=/d" /neo4j/conf/neo4j.conf
    echo "$key=${{!name}}" >>/neo4j/conf/neo4j.conf
done
export NEO4J_HOME=/neo4j
java=(/java/bin/java {options} -cp '/neo4j/lib/*')
# An argument file keeps the password out of the process list.
echo "org.neo4j.cli.AdminTool dbms set-initial-password \\"${{NEO4J_AUTH#*/}}\\"" >/neo4j/password.args
"${{java[@]}}" -XX:TieredStopAtLevel=1 @/neo4j/password.args
exec "${{java[@]}}" "-Xmx${{NEO4J_server_memory_heap_max__size:-512m}}" {main_class} \\
    --home-dir=/neo4j --config-dir=/neo4j/conf --console-mode
"""


def add_neo4j(root: Path, release: Release) -> None:
    def unwanted(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if name in ("jmods", "src.zip", "docs") or not Path(folder, name).exists()]

    shutil.copytree(find_java(release).executable.parents[1], root / "java", ignore=unwanted)
    shutil.copytree(install(release), root / "neo4j" / "lib")
    (root / "neo4j" / "conf").mkdir()
    # The container has a network of its own, and the tests publish its port on loopback. HTTP stays on, because
    # testcontainers waits for its line in the log.
    settings = common_settings(release) | {"server.default_listen_address": "0.0.0.0", "server.http.enabled": "true"}
    (root / "neo4j" / "defaults.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    script = root / "neo4j" / "start"
    script.write_text(START_SCRIPT.format(options=shlex.join(JVM_OPTIONS), main_class=release.main_class))
    script.chmod(0o755)


def pack(root: Path, image: str, command: str, *left_out: str) -> None:
    archive = root.with_suffix(".tar")
    excluded = [f"--exclude=./{folder}" for folder in ("var/cache/apt/*", *left_out)]
    subprocess.run(["tar", "-C", root, *excluded, "-cf", archive, "."], check=True)
    subprocess.run(["podman", "import", "--quiet", f'--change=CMD ["{command}"]', archive, image], check=True)


def build(release: Release) -> str:
    image = f"localhost/folkgraph-neo4j:{release.version}"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        add_neo4j(root, release)
        # The machine's own distribution has the C library that its Java was built for.
        suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
        bootstrap = ["debootstrap", "--variant=minbase", "--include=python3-venv", suite, root]
        subprocess.run(bootstrap, check=True, stdout=subprocess.DEVNULL)
        pack(root, PYTHON_BASE, "/usr/bin/python3", "java", "neo4j")
        pack(root, image, "/neo4j/start")
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("FOLKGRAPH_TEST_RELEASE") or DEFAULT_RELEASE
    parser.add_argument("release", nargs="?", choices=RELEASES, default=default)
    release = RELEASES[parser.parse_args().release]
    if missing := [tool for tool in ("debootstrap", "podman") if not shutil.which(tool)]:
        sys.exit(f"Install {' and '.join(missing)}, and run this as root.")
    try:
        print(build(release))
    except (FolkGraphError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
