"""Build deploy/Dockerfile with Podman and try the container: python -m scripts.check_image

Run build_image.py first, which makes the base.
"""

import argparse
import ast
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests

from scripts.build_image import PYTHON_BASE

ROOT = Path(__file__).resolve().parents[1]
IMAGE = "localhost/folkgraph"
DATA = "/data/posts.csv"
SECONDS_TO_START = 180
QUESTIONS = {
    "recommend?user=bytewren&resource=new": "tags",
    "recommend?user=bytewren&resource=new&fast=true": "tags",
    "recommend?title=python+packaging&explain=true": "tags",
    "recommend?user=bytewren&title=python+packaging&method=learned": "tags",
    "topic?tag=python&explain=true": "resources",
    "related?resource=example.org/python-packaging-guide": "resources",
    "related?user=bytewren": "resources",
}


def podman(*arguments: str | Path) -> str:
    return subprocess.run(["podman", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def expect(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(failure)


def pip_settings() -> dict[str, str]:
    """This machine's, with those of the environment last so that they win."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True).splitlines()
    pairs = (line.split("=", 1) for line in sorted(listed, key=lambda line: line.startswith(":env:")))
    sections = ("global.", "install.", ":env:.")
    return {key.split(".", 1)[1]: ast.literal_eval(value) for key, value in pairs if key.startswith(sections)}


def build(base: str) -> None:
    """pip gets this machine's settings and the files that they name, as mounts that leave nothing in the image."""
    settings = {key: " ".join(value.split()) for key, value in pip_settings().items() if key != "cache-dir"}
    paths = {word for value in settings.values() for word in value.split() if word[0] == "/" and Path(word).exists()}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pip.conf")
        file.write_text("[global]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        mounts = [f"--volume={file}:/etc/pip.conf:ro", *(f"--volume={path}:{path}:ro" for path in paths)]
        # Podman's own format has no health checks.
        options = ["--format=docker", "--layers=false", "--pull=never", "--network=host", f"--build-arg=BASE={base}"]
        podman("build", *options, *mounts, "--file", ROOT / "deploy" / "Dockerfile", "--tag", IMAGE, ROOT)


@contextmanager
def running(token: str) -> Iterator[str]:
    """With no more rights than the Compose file gives. Numba logs each kernel that it loads or saves."""
    settings = [f"--env=FOLKGRAPH_TOKEN={token}", f"--env=FOLKGRAPH_SERVE_DATA={DATA}", "--env=NUMBA_DEBUG_CACHE=1"]
    limits = ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--publish=127.0.0.1::8000"]
    data = f"--volume={ROOT / 'folkgraph' / 'cli' / 'demo.csv'}:{DATA}:ro"
    container = podman("run", "--detach", *settings, *limits, data, IMAGE)
    try:
        yield container
    except BaseException:
        subprocess.run(["podman", "logs", "--tail=30", container])
        raise
    finally:
        podman("rm", "--force", "--volumes", container)


def wait_until_healthy(container: str) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while subprocess.run(["podman", "healthcheck", "run", container], capture_output=True).returncode:
        expect(podman("inspect", "--format={{.State.Running}}", container) == "true", "The container has stopped.")
        expect(time.monotonic() < deadline, "The health check does not pass.")
        time.sleep(1)


def check(container: str, token: str) -> None:
    wait_until_healthy(container)
    expect(podman("exec", container, "stat", "--format=%u", "/proc/1") != "0", "The server runs as root.")
    log = podman("exec", container, "folkgraph", "train", "--data", DATA)
    url = f"http://{podman('port', container, '8000')}/api/"
    with requests.Session() as session:
        session.trust_env = False
        expect(session.get(url + "status", timeout=60).status_code == 401, "The server answers with no token.")
        session.headers["Authorization"] = f"Bearer {token}"
        for question, key in QUESTIONS.items():
            answer = session.get(url + question, timeout=120)
            expect(answer.ok and answer.json()[key], f"{question} gives no {key}: {answer.text}")
        session.get(url + "tags/similar", timeout=120).raise_for_status()
    podman("stop", container)
    expect(podman("inspect", "--format={{.State.ExitCode}}", container) == "0", "The server does not stop cleanly.")
    served = podman("logs", container)
    expect("data loaded" in served, "The server does not use the image's kernels.")
    compiled = [line for line in f"{log}\n{served}".splitlines() if "data saved" in line]
    expect(not compiled, os.linesep.join(["The image lacks kernels. Add to deploy/image/warm_up.py:", *compiled]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", nargs="?", default=PYTHON_BASE, help="an image that Podman already has")
    started, token = time.monotonic(), secrets.token_hex(16)
    build(parser.parse_args().base)
    print(f"Built {IMAGE} in {time.monotonic() - started:.0f} s.", flush=True)
    with running(token) as container:
        check(container, token)
    print("It is healthy, is not root, gives suggestions and compiles nothing.")


if __name__ == "__main__":
    main()
