import socket

import pytest

import folkgraph
from folkgraph.errors import DatabaseError, InputError
from tests.folksonomies import folksonomy, lopsided


def test_a_driver_of_the_callers_stays_open(driver, cypher):
    with folkgraph.connect(driver=driver) as graph:
        graph.load(folksonomy([("ann", "jazz", "song")]))
    assert cypher("MATCH (t:Tag) RETURN t.name") == [("jazz",)]


def test_a_routing_uri_works(database, cypher):
    [(advertised,)] = cypher("SHOW SETTINGS 'server.bolt.advertised_address' YIELD value")
    if database.uri != f"bolt://{advertised}":
        pytest.skip("the container advertises a port that is not the published one")
    with folkgraph.connect(database.uri.replace("bolt", "neo4j"), auth=(database.username, database.password)) as graph:
        graph.load(folksonomy(lopsided()))
        graph.rank()
        assert not graph.status().stale


def test_a_wrong_password_names_the_setting_and_not_the_password(database, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-this-one")
    with pytest.raises(DatabaseError, match="NEO4J_PASSWORD") as raised:
        folkgraph.connect()
    assert "not-this-one" not in str(raised.value)


def test_a_missing_database_names_the_setting(database, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    with pytest.raises(DatabaseError, match="NEO4J_DATABASE"):
        folkgraph.connect()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server_starts_no_other(monkeypatch, isolated_settings, scheme):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        monkeypatch.setenv("NEO4J_URI", f"{scheme}://127.0.0.1:{ours.getsockname()[1]}")
        with pytest.raises(DatabaseError, match=r"(?s)Cannot reach.*NEO4J_URI"):
            folkgraph.connect()
    assert not list(isolated_settings.iterdir())


@pytest.mark.parametrize("uri", ["no-scheme", "ftp://", "bolt://neo4j:secret@"])
def test_a_malformed_uri_is_explained(uri, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", uri)
    with pytest.raises(InputError, match="NEO4J_") as raised:
        folkgraph.connect()
    assert "secret" not in str(raised.value)


def test_arguments_are_not_blamed_on_settings_that_were_not_read(database):
    with pytest.raises(DatabaseError, match="Check database=") as raised:
        folkgraph.connect(database.uri, auth=(database.username, database.password), database="absent")
    assert "NEO4J_" not in str(raised.value)
