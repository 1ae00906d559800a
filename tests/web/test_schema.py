"""Schemathesis: no request, valid or not, gets a 5xx or an answer that the OpenAPI description lacks."""

import os
import subprocess
import sys

import pytest

from folkgraph.graph import GraphSource
from tests.web.serving import TOKEN, sample, serving

# Made-up names are unknown, so the second run fixes some, to see the answers that succeed.
KNOWN_NAMES = """
[parameters]
"query.tag" = "jazz"
"query.user" = "ann"
"query.resource" = "debut"
"query.weighted_tag" = "2:t1"
"query.weighted_user" = "0.5:u1"
"query.weighted_resource" = "1e9:r1"
"query.new_to" = "bob"
"query.kind" = "tag"
"query.name" = "t1"
"query.since" = "2022-01-01"
"""
# A valid request can name what does not exist, or combine fields that exclude each other.
OPTIONS = "--seed 1 --max-examples 12 --phases fuzzing --checks all --exclude-checks positive_data_acceptance"


@pytest.mark.parametrize(("configuration", "mode"), [("", "all"), (KNOWN_NAMES, "positive")], ids=["any", "known"])
def test_schemathesis(graph, tmp_path, configuration, mode):
    graph.load(sample())
    (tmp_path / "schemathesis.toml").write_text(configuration)
    with serving(GraphSource(graph)) as client:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}openapi.json", *OPTIONS.split()]
        result = subprocess.run(
            [*command, "--mode", mode, "--generation-database", "none", "-H", f"Authorization: Bearer {TOKEN}"],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"NO_PROXY": "127.0.0.1"},
            timeout=300,
        )
        metrics = client.get("/metrics").text
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 24" in result.stdout
    for route in ("topic", "explain", "trends", "edges") if configuration else ("recommend", "posts"):
        assert f'{{route="/api/{route}",status="200"}}' in metrics
