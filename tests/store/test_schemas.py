"""Both schemas keep the promises of the one protocol."""

from functools import partial

import numpy as np
import pytest

from folkgraph.progress import silent
from folkgraph.settings import KINDS
from folkgraph.store.exports import NO_DETAILS
from folkgraph.store.schemas import clear, given_mapping, require_schema
from folkgraph.store.scores import Lists
from folkgraph.store.state import SavedTopic
from tests.folksonomies import folksonomy
from tests.jobs.applications import NAMES, QUERY, add_bookmarks, everything
from tests.store.stores import load

ROWS = [("ann", "jazz", "one"), ("bob", "jazz", "two"), ("bob", "rock", "two")]


@pytest.mark.parametrize("mapped", [False, True])
def test_a_schema_exports_and_stores_scores(store, cypher, mapped):
    if mapped:
        add_bookmarks(cypher, ROWS)
    before = everything(cypher)
    if not mapped:
        load(store, folksonomy(ROWS))
    schema = require_schema(store, given_mapping(store, QUERY, "score", NAMES, save=True) if mapped else None)
    schema.create_indexes()
    data, nodes = schema.export(NO_DETAILS)
    assert data == folksonomy(ROWS) and not schema.all_ranked(nodes)

    schema.write_ranks(nodes, dict.fromkeys(KINDS, np.array([0.1, 0.2])), None, None, silent)
    schema = require_schema(store)
    assert schema.all_ranked(nodes) and schema.top("tag", 5, None) == [("rock", 0.2), ("jazz", 0.1)]

    topic = SavedTopic("mine", [("tag", "jazz", 1.0)], "paper", 0.7, 1e-6, 1)
    schema.define_topic(topic, nodes)
    schema.write_topic(topic, nodes, {kind: (data.names(kind).array[:1], np.array([0.5])) for kind in KINDS}, 0, silent)
    assert schema.top("user", 5, require_schema(store).state.topic("mine")) == [("ann", 0.5)]

    schema.begin_lists(nodes)
    for kind in ("user", "resource"):
        assert not schema.all_listed(nodes)
        lists = Lists([["rock"]] * 2, [[0.2]] * 2)
        store.transact(partial(schema.write_lists, kind, nodes[kind], np.arange(2), lists), write=True)
    assert schema.all_listed(nodes)

    clear(store, silent)
    assert everything(cypher) == before
