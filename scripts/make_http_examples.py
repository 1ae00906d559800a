"""Write the examples of /docs, by sending them to a real server: python -m scripts.make_http_examples"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

import folkgraph
from folkgraph.cli.commands.demo import EXAMPLE
from folkgraph.localdb import ManagedServer

FILE = Path(folkgraph.__file__).parent / "web" / "static" / "reference.json"
USER, PAGE = "bytewren", "example.org/asyncio-explained"
POST = {"user": "ann", "resource": "example.org/rye-at-home"}
REQUESTS: list[tuple[str, str, dict[str, Any] | None]] = [
    ("GET", f"/api/recommend?user={USER}&title=Packaging+a+Python+library&k=2", None),
    ("POST", "/api/recommend", {"text": "Feed the starter.", "candidate": ["sourdough", "python"], "min_score": 0}),
    ("POST", "/api/recommend/batch", {"queries": [{"user": USER, "resource": PAGE}, {"title": "Bread"}], "k": 1}),
    ("GET", f"/api/related?resource={PAGE}&k=1", None),
    ("POST", "/api/related", {"title": "Sourdough bread", "text": "Feed the starter.", "k": 1}),
    ("GET", "/api/tags/similar?k=1", None),
    ("GET", "/api/top?only=tags&k=2", None),
    ("GET", "/api/topic?tag=python&tag=async&all_tags=true&only=resources&k=2", None),
    ("GET", "/api/explain?tag=async&kind=tag&name=python&neighbours=1", None),
    ("GET", "/api/trends?since=2024-03-01&only=tags&k=1", None),
    ("GET", "/api/complete?q=sour&only=tags", None),
    ("GET", "/api/names?tag=Python&tag=pyton", None),
    ("GET", f"/api/edges?user={USER}&tag=python", None),
    ("GET", f"/api/posts?user={USER}&k=1", None),
    ("POST", "/api/posts", {**POST, "tags": ["bread", "rye"], "title": "Rye at home", "text": "A dense loaf."}),
    ("PUT", "/api/posts", {**POST, "tags": ["rye", "sourdough"]}),
    ("DELETE", "/api/posts", {**POST, "tags": ["rye"]}),
    ("POST", "/api/tags/merge", {"tags": ["how-to"], "into": "howto"}),
    ("DELETE", "/api/users?name=ann", None),
    ("DELETE", "/api/tags?name=howto&dry_run=true", None),
    ("DELETE", f"/api/resources?name={PAGE}", None),
    ("GET", "/api/status", None),
    ("GET", "/healthz", None),
    ("GET", "/metrics", None),
]


def example_data() -> folkgraph.Folksonomy:
    """The demo's made-up bookmarks, with titles, a post for each day, and a second spelling of one tag."""
    rows = [*folkgraph.read(EXAMPLE).to_arrow().to_pylist(), {"user": USER, "tag": "how-to", "resource": PAGE}]
    days: dict[tuple[str, str], int] = {}
    return folkgraph.Folksonomy.from_columns(
        **{f"{kind}s": [row[kind] for row in rows] for kind in ("user", "tag", "resource")},
        titles=[row["resource"].rpartition("/")[2].replace("-", " ").capitalize() for row in rows],
        times=[1704067200 + 86400 * days.setdefault((row["user"], row["resource"]), len(days)) for row in rows],
    )


def examples(client: httpx.Client) -> Iterator[dict[str, Any]]:
    for method, url, body in REQUESTS:
        response = client.request(method, url, json=body).raise_for_status()
        if url == "/metrics":
            answer = "\n".join(line for line in response.text.splitlines() if line.startswith("folkgraph_size"))
        else:
            answer = json.loads(response.text, parse_float=lambda number: float(f"{float(number):.4g}"))
        yield {"method": method, "url": url, "body": body, "answer": answer}


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory(prefix="folkgraph-examples-") as home:
        os.environ |= {"FOLKGRAPH_HOME": home, "FOLKGRAPH_TOKEN": (token := secrets.token_hex(16))}
        try:
            with folkgraph.connect() as graph:
                graph.load(example_data())
            command = [sys.executable, "-m", "folkgraph", "serve", "--port", "0"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    url, headers = server.stdout.readline().strip(), {"Authorization": f"Bearer {token}"}
                    with httpx.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:
                        lines = ",\n".join(map(json.dumps, examples(client)))
                finally:
                    server.terminate()
        finally:
            ManagedServer(Path(home)).stop()
    FILE.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
