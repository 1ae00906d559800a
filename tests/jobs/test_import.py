import pytest

import folkgraph
from folkgraph.jobs import managed
from folkgraph.store.statements import statement
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import awkward_data

EVERYTHING = """
MATCH (n) WHERE NOT n:FolkGraphChange
RETURN labels(n) AS labels, n {.*, birth: size(n.birth)} AS properties, COLLECT {
  MATCH (n)-[edge]->(end) RETURN [type(edge), end.name, end.key, toString(edge.at)]
  ORDER BY type(edge), end.name, end.key
} AS edges
ORDER BY labels, n.name, n.key
"""


@pytest.fixture(autouse=True)
def _import_anything(monkeypatch):
    monkeypatch.setattr(managed, "IMPORT_FROM", 1)
    monkeypatch.setattr(managed, "IMPORT_WITH_RESTART_FROM", 1)


@pytest.mark.bare
def test_the_importer_makes_the_store_that_bolt_makes(graph, monkeypatch, isolated_settings):
    data = awkward_data()
    assert not graph.load(data).imported
    monkeypatch.delenv("NEO4J_URI")
    with folkgraph.connect() as local:
        assert local.load(data).imported
        for query in (EVERYTHING, "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name ORDER BY name"):
            assert local.query(query) == graph.query(query)
        again = local.load(folksonomy(lopsided()))
        assert (again.imported, again.assignments_added) == (False, len(set(lopsided())))
        local.rank()
        assert not local.status().stale
    assert not (isolated_settings / "import-files").exists()


@pytest.mark.slow
def test_a_running_server_is_replaced_only_while_blank_and_other_clients_go_on():
    with folkgraph.connect() as local, folkgraph.connect() as other:
        assert local.status().assignments == other.status().assignments == 0
        local.connection.database.write("CREATE (:Theirs)")
        assert not local.connection.managed.try_import(folksonomy(lopsided()))
        assert local.query(statement("connection/count_nodes")) == [{"count": 1}]
        local.connection.database.write("MATCH (n:Theirs) DELETE n")
        assert local.load(folksonomy(lopsided())).imported
        assert other.rank().assignments == len(set(lopsided()))
