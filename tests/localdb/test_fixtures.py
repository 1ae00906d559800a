import os

from neo4j import GraphDatabase

from tests import servers


def test_the_shared_server_is_the_chosen_release_and_reports_to_nobody(database):
    assert os.environ["NEO4J_URI"] == database.uri
    with GraphDatabase.driver(database.uri, auth=(database.username, database.password)) as driver:
        settings = dict(map(tuple, driver.execute_query("SHOW SETTINGS YIELD name, value").records))
        assert driver.get_server_info().agent == f"Neo4j/{servers.RELEASE.version}"
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    assert {key: settings[key] for key in servers.RELEASE.settings} == servers.RELEASE.settings


def test_emptying_removes_data_and_schema(database):
    with GraphDatabase.driver(database.uri, auth=(database.username, database.password)) as driver:
        driver.execute_query("CREATE CONSTRAINT FOR (n:A) REQUIRE n.x IS UNIQUE")
        driver.execute_query("CREATE INDEX FOR (n:A) ON (n.y)")
        driver.execute_query("CREATE (:A {x: 1})-[:R]->(:B)")
        servers.empty(driver)
        assert driver.execute_query("MATCH (n) RETURN n").records == []
        assert [row["type"] for row in driver.execute_query("SHOW INDEXES YIELD type").records] == ["LOOKUP"] * 2
