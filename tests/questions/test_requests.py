"""One request serves the command line and HTTP, so both take the same fields and refuse the same."""

import subprocess
import sys
from dataclasses import fields

import pytest
import typer

from folkgraph.cli.app import app
from folkgraph.questions.requests import Recommend, RelatedTo, Topic, TrendsSince
from tests.cli.running import imports_of, run
from tests.web.serving import MemorySource, sample, serving


@pytest.fixture(scope="module")
def client():
    with serving(MemorySource(sample())) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "request_type"),
    [("recommend", Recommend), ("related", RelatedTo), ("topic", Topic), ("trends", TrendsSince)],
)
def test_fields_and_defaults_are_the_same(client, name, request_type):
    options = {option.name: option.default for option in typer.main.get_command(app).commands[name].params}
    operation = client.get("/openapi.json").json()["paths"][f"/api/{name}"]["get"]
    defaults = {field["name"]: field["schema"].get("default") for field in operation["parameters"]}
    assert defaults.keys() == {field.name for field in fields(request_type)}
    defaults.pop("variant", None)  # a server has its own
    assert {field: options[field] for field in defaults} == defaults


@pytest.mark.parametrize(
    ("name", "given", "field", "words"),
    [
        ("recommend", {"user": "ann", "method": "bll", "fast": True}, "fast", "goes only with the methods"),
        ("recommend", {"user": "ann", "method": "cf", "explain": True}, "explain", "goes only with the methods"),
        ("recommend", {"user": "ann", "fast": True, "explain": True}, "explain", "takes exact solves"),
        ("recommend", {"user": "ann", "method": "best"}, "method", "There is no method 'best'"),
        ("recommend", {"user": "ann", "min_score": "nan"}, "min_score", "must be a finite number"),
        ("recommend", {"text": "a\x01b"}, "text", "holds binary data"),
        ("related", {}, "resource", "Give either a"),
        ("related", {"user": "ann", "title": "Jazz"}, "user", "Give either a"),
        ("related", {"user": "ann", "k": 0}, "k", "from 1 up"),
        ("topic", {}, "tag", "There are no seeds"),
        ("topic", {"tag": "jazz", "offset": -1}, "offset", "from 0 up"),
        ("topic", {"tag": "jazz", "candidate": "ann"}, "only", "Say what the candidates are"),
        ("trends", {"since": "2022", "weighted_tag": "jazz"}, "weighted_tag.0", "is not WEIGHT:NAME"),
    ],
)
def test_refusals_are_the_same(client, name, given, field, words):
    response = client.get(f"/api/{name}", params=given)
    assert (response.status_code, response.json()["field"], words in response.json()["detail"]) == (422, field, True)
    options = [("-k" if key == "k" else f"--{key.replace('_', '-')}", value) for key, value in given.items()]
    arguments = [part for option in options for part in option if part is not True]
    assert words in run(name, "--data", "never-read.csv", *arguments, exit_code=2).stderr


def test_the_questions_do_without_pydantic():
    assert not {"pydantic", "numpy"} & imports_of("--help")
    code = "import sys, folkgraph.questions.lookups, folkgraph.questions.likeness, folkgraph.questions.rankings"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'pydantic' not in sys.modules"], check=True)
