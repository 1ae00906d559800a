import os

import pytest
from neo4j import GraphDatabase

from folkgraph.store.statements import native_indexes
from tests import servers


def test_the_shared_server_is_the_chosen_release_and_reports_to_nobody(database):
    assert os.environ["NEO4J_URI"] == database.uri
    with GraphDatabase.driver(database.uri, auth=(database.username, database.password)) as driver:
        settings = dict(map(tuple, driver.execute_query("SHOW SETTINGS YIELD name, value").records))
        assert driver.get_server_info().agent == f"Neo4j/{servers.RELEASE.version}"
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    assert {key: settings[key] for key in servers.RELEASE.settings} == servers.RELEASE.settings


@pytest.mark.parametrize("bare", [True, False])
def test_emptying_removes_data_and_leaves_only_the_wanted_indexes(database, bare):
    with GraphDatabase.driver(database.uri, auth=(database.username, database.password)) as driver:
        driver.execute_query("CREATE CONSTRAINT FOR (n:A) REQUIRE n.x IS UNIQUE")
        driver.execute_query("CREATE INDEX FOR (n:A) ON (n.y)")
        driver.execute_query("CREATE (:A {x: 1})-[:R]->(:B)")
        driver.execute_query("DROP INDEX folkgraph_tag_rank")
        servers.empty(driver, bare=bare)
        assert driver.execute_query("MATCH (n) RETURN n").records == []
        indexes = driver.execute_query("SHOW INDEXES YIELD name, type").records
    wanted = ["LOOKUP"] * 2 + ([] if bare else [index.name for index in native_indexes()])
    assert sorted("LOOKUP" if type_ == "LOOKUP" else name for name, type_ in indexes) == sorted(wanted)
