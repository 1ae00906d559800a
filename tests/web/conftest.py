import pytest

from tests.store.stores import cypher, driver, graph  # noqa: F401
from tests.web.serving import MemorySource, sample, serving


@pytest.fixture(scope="session")
def client():
    """Of a server that tests only read from."""
    with serving(MemorySource(sample())) as client:
        yield client
