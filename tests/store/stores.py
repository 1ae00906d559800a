"""Fixtures and checks for tests on a store. The checks read it in plain Cypher, not through the export."""

from pathlib import Path

import neo4j
import numpy as np
import pytest

import folkgraph
from folkgraph.progress import silent
from folkgraph.store.database import Database
from folkgraph.store.mapped.schema import MappedSchema
from folkgraph.store.native.loading import load as loading
from folkgraph.store.native.schema import NativeSchema
from folkgraph.store.schemas import prepare
from folkgraph.store.statements import CYPHER
from tests.folksonomies import folksonomy, lopsided

ADD_POST, REMOVE_POST = ((CYPHER / "applications" / f"{verb}_post.cypher").read_text() for verb in ("add", "remove"))
RELEASED = Path(__file__).with_name("format-1")
RELEASED_ADD_POST = (RELEASED / "add_post.cypher").read_text()
AWKWARD = [
    "007",
    "null",
    'say "hi", twice ""',
    "it's `$x` }) DETACH DELETE n //",
    "back\\slash\\",
    'ends in \\"',
    "two\nlines\r\nand\rmore",
    "tab\there",
    "nul\x00byte",
    "😀:1",
    "שלום\u202e",
    "\x1b[31mred",
    "[bold]x[/bold]",
    "é" * 2000,
]


@pytest.fixture
def graph(database):
    with folkgraph.connect() as connected:
        yield connected


@pytest.fixture
def store(database):
    opened = Database.open(database.uri, (database.username, database.password))
    yield opened
    opened.close()


@pytest.fixture
def driver(database):
    auth = (database.username, database.password)
    with neo4j.GraphDatabase.driver(database.uri, auth=auth, notifications_min_severity="OFF") as opened:
        yield opened


@pytest.fixture
def cypher(driver):
    """Runs a statement as an application beside us would, and returns its rows as tuples."""
    return lambda query, **parameters: [tuple(row) for row in driver.execute_query(query, parameters).records]


@pytest.fixture
def exports(monkeypatch, cypher):
    """A list with an entry for each export."""
    # A server's very first full-text index is a commit more than later ones, which costs one export.
    cypher("CREATE FULLTEXT INDEX first FOR (node:First) ON EACH [node.title]")
    cypher("DROP INDEX first")
    made = []
    for schema in (NativeSchema, MappedSchema):
        monkeypatch.setattr(schema, "export", lambda *given, usual=schema.export: made.append(1) or usual(*given))
    return made


def load(store, data, progress=silent):
    prepare(store, keep_case=data.keep_case)
    return loading.load(store, data, progress)


def path_of(name):
    """That of a native statement, as `statement` takes it."""
    (path,) = (path for path in CYPHER.glob(f"store/native/*/{name}.cypher") if path.parent.name != "check")
    return f"native/{path.parent.name}/{name}"


def awkward_data():
    """Names that could break a statement or a file, with times before and after 1970, and some titles and texts."""
    times = ["1956-02-03T04:05:06.789012Z", None, "2021-01-01T00:00:00Z"] * len(AWKWARD)
    titles = [title for name in AWKWARD for title in (name, None)]
    texts = [text for name in AWKWARD for text in (name, None, None)]
    triples = [(name, name, name) for name in AWKWARD] + [("a", "t", "b:c"), ("a:b", "t", "c")]
    return folksonomy(triples, times=times[: len(triples)], titles=titles[: len(triples)], texts=texts[: len(triples)])


def many_triples(rows, seed=0):
    draws = np.random.default_rng(seed).zipf(1.15, (rows, 3)) % [rows // 50, rows // 10, rows // 5]
    return [(f"u{user}", f"t{tag}", f"r{resource}") for user, tag, resource in draws] + lopsided(seed)


def stored_triples(cypher):
    """Sorted, and with any repeats."""
    return sorted(
        cypher(
            "MATCH (u:User)-[:POSTED]->(p:Post)-[:ON]->(r:Resource), (p)-[:TAGGED]->(t:Tag) "
            "RETURN u.name, t.name, r.name"
        )
    )


def stored_ranks(cypher):
    rows = cypher("MATCH (n:User|Tag|Resource) WHERE n.rank IS NOT NULL RETURN toLower(labels(n)[0]), n.name, n.rank")
    return {(kind, name): rank for kind, name, rank in rows}


def l1(ranks, expected):
    assert ranks.keys() == expected.keys()
    return sum(abs(ranks[node] - expected[node]) for node in expected)


def add_post(cypher, user, tag, resource):
    cypher(
        "MERGE (u:User {name: $user}) MERGE (r:Resource {name: $resource}) MERGE (t:Tag {name: $tag}) "
        "MERGE (p:Post {key: size($user) + ':' + $user + ':' + $resource}) "
        "MERGE (u)-[:POSTED]->(p) MERGE (p)-[:ON]->(r) MERGE (p)-[:TAGGED]->(t)",
        user=user,
        tag=tag,
        resource=resource,
    )


class Interrupted(Exception):
    pass


def interrupt_at(step):
    """A `Progress` that ends the work at that step's first report."""

    def progress(label, done, total):
        if label == step:
            raise Interrupted

    return progress
