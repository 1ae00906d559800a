from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given

from folkgraph.errors import DatabaseError, InputError
from folkgraph.settings import KINDS
from folkgraph.store.exports import ALL_DETAILS
from folkgraph.store.native.export import export
from folkgraph.store.native.loading import load as loading
from folkgraph.store.native.loading.difference import compare
from folkgraph.store.native.posts import batches
from folkgraph.store.state import count, is_blank
from tests import folksonomies
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import Interrupted, awkward_data, interrupt_at, load, many_triples, stored_triples


def exported(store):
    return export(store, ALL_DETAILS, keep_case=False).data


@pytest.mark.parametrize("statement", ["create", "merge"])
def test_export_after_load_equals_the_input(store, cypher, monkeypatch, statement):
    data = awkward_data()
    monkeypatch.setattr(loading, "BATCH_SIZE", 5)
    if statement == "merge":
        monkeypatch.setattr(loading, "_COMPARE_UP_TO", 0)
        load(store, data.select(np.arange(len(data)) == 0))
    assert load(store, data) == len(data) - (statement == "merge")
    assert exported(store) == data
    keys = cypher("MATCH (u)-[:POSTED]->(p)-[:ON]->(r) RETURN p.key, size(u.name) + ':' + u.name + ':' + r.name")
    assert len(keys) == len(data)
    assert all(stored == made_in_cypher for stored, made_in_cypher in keys)


def test_a_second_load_commits_nothing(store):
    load(store, awkward_data())
    before = store.bookmark()
    assert load(store, awkward_data()) == 0
    assert store.bookmark() == before


@pytest.mark.parametrize("compare_up_to", [0, 10])
def test_a_load_adds_to_what_is_there_and_keeps_the_earliest_time(store, cypher, monkeypatch, compare_up_to):
    monkeypatch.setattr(loading, "_COMPARE_UP_TO", compare_up_to)
    old = [("ann", tag, "song") for tag in ("earlier", "later", "dated", "undated")]
    new = [("ann", "new", "song"), ("bob", "new", "song")]
    y2001, y2002, y2003 = (f"{year}-01-01" for year in (2001, 2002, 2003))
    load(store, folksonomy(old, times=[y2002, y2002, None, y2002], titles=["Old"] * 4))
    assert load(store, folksonomy(old + new, times=[y2001, y2003, y2003, None, None, None], titles=["New"] * 6)) == 2
    assert stored_triples(cypher) == sorted(old + new)
    years = dict(cypher("MATCH ()-[a:TAGGED]->(t) RETURN t.name, a.at.year"))
    assert years == {"earlier": 2001, "later": 2002, "dated": 2003, "undated": 2002, "new": None}
    assert cypher("MATCH (r:Resource) RETURN r.title") == [("New",)]


def test_an_interrupted_load_leaves_whole_posts_and_is_finished_by_another(store, cypher, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_SIZE", 25)
    triples = sorted(set(lopsided()))
    with pytest.raises(Interrupted):
        load(store, folksonomy(triples), interrupt_at("Writing posts"))
    partial = stored_triples(cypher)
    assert 0 < len(partial) < len(triples)
    sizes = Counter((user, resource) for user, _, resource in triples)
    assert Counter((user, resource) for user, _, resource in partial).items() <= sizes.items()
    assert load(store, folksonomy(triples)) == len(triples) - len(partial)
    assert stored_triples(cypher) == triples


@pytest.mark.bare
def test_two_first_loads_at_once_give_their_union(store, cypher, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_SIZE", 300)
    triples = many_triples(6000)
    halves = [folksonomy(triples[:4000]), folksonomy(triples[2000:])]
    with ThreadPoolExecutor(2) as pool:
        added = list(pool.map(lambda data: load(store, data), halves))
    assert stored_triples(cypher) == sorted(set(triples))
    assert sum(added) == len(set(triples))
    assert count(store).posts == len({(user, resource) for user, _, resource in triples})
    assert cypher("MATCH (n:FolkGraph) RETURN count(n)") == [(1,)]


def test_a_name_cleared_away_during_a_load_is_made_again(store, cypher, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_SIZE", 100)

    def clear_orphans(label, done, total):
        if label == "Writing resources" and done == total:
            assert cypher("MATCH (n:Tag|User) DELETE n RETURN count(*)")[0][0] > 0

    load(store, folksonomy(lopsided()), clear_orphans)
    assert stored_triples(cypher) == sorted(set(lopsided()))


@pytest.mark.parametrize("label", ["User", "Tag", "Resource", "Post"])
@pytest.mark.bare
def test_someone_elses_nodes_are_refused_before_any_write(store, cypher, label):
    cypher(f"CREATE (:{label} {{name: 'theirs'}})")
    before = store.bookmark()
    with pytest.raises(DatabaseError, match=f"did not create \\(1 {label}\\).*NEO4J_URI"):
        load(store, folksonomy(lopsided()))
    assert store.bookmark() == before
    assert cypher("SHOW CONSTRAINTS") == []


@pytest.mark.bare
def test_other_labels_are_left_alone(store, cypher):
    assert is_blank(store)
    cypher("CREATE (:Invoice {rank: 7})")
    assert not is_blank(store)
    load(store, folksonomy(lopsided()))
    assert cypher("MATCH (n:Invoice) RETURN properties(n)") == [({"rank": 7},)]


@pytest.mark.parametrize("keep_case", [False, True])
def test_the_first_load_fixes_the_case(store, cypher, keep_case):
    load(store, folksonomy([("ann", "Jazz", "song")], keep_case=keep_case))
    with pytest.raises(InputError, match="--keep-case"):
        load(store, folksonomy([("bob", "Jazz", "song")], keep_case=not keep_case))
    assert stored_triples(cypher) == [("ann", "Jazz" if keep_case else "jazz", "song")]


@given(folksonomies.triples, folksonomies.triples)
def test_the_difference_is_that_of_two_sets(mine, stored):
    data = folksonomy(mine)
    rows = [(data.users[u], data.tags[t], data.resources[r]) for u, t, r in zip(*map(data.ids, KINDS), strict=True)]
    stored_posts = {(user, resource) for user, _, resource in stored}
    difference = compare(data, folksonomy(stored))
    assert difference.new.tolist() == [(user, resource) not in stored_posts for user, _, resource in rows]
    assert (difference.new ^ difference.changed).tolist() == [row not in stored for row in rows]


@given(folksonomies.triples)
def test_batches_cover_the_rows_and_split_no_post(triples):
    data = folksonomy(triples)
    rows = np.flatnonzero(data.tag_ids != 1)
    parts = list(batches(data, rows, 3))
    assert np.concatenate(parts).tolist() == rows.tolist()
    posts = [set(zip(data.user_ids[part], data.resource_ids[part], strict=True)) for part in parts]
    assert sum(map(len, posts)) == len(set().union(*posts))
