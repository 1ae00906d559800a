import pytest

from folkgraph.localdb import ManagedServer
from tests.servers import RELEASE


@pytest.fixture
def managed(tmp_path):
    """A server that has never started, in a folder whose name a careless command line would trip over."""
    server = ManagedServer(tmp_path / "Zoë's home, (1)", release=RELEASE.version)
    yield server
    server.stop()
