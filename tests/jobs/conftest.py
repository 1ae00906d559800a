from tests.store.stores import cypher, driver, graph, store  # noqa: F401
