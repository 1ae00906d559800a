from tests.store.stores import cypher, driver, exports, graph, store  # noqa: F401
