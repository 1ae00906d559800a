"""Two million assignments on a small heap."""

import numpy as np
import pytest

import folkgraph
from folkgraph.localdb import ManagedServer
from tests.servers import RELEASE, ask

pytestmark = pytest.mark.slow

ASSIGNMENTS = 2_000_000
GIANT = ASSIGNMENTS // 10  # the assignments of one user, each a post of its own; and those of one tag


def crawl():
    """User 0 and tag 0 are the giants. Every other post has two tags, and every other user ten posts."""
    rows = np.arange(ASSIGNMENTS - GIANT)
    posts, giant = rows // 2, np.arange(GIANT)
    tags = np.where(rows % 2, 1 + posts * 7919 % (GIANT // 4), np.where(posts < GIANT, 0, -1 - posts % 1000))
    return folkgraph.Folksonomy.from_columns(
        users=np.concatenate([1 + posts // 10, np.zeros(GIANT, int)]),
        tags=np.concatenate([tags, 1 + giant]),
        resources=np.concatenate([posts % GIANT, giant + GIANT // 2]),
        times=np.arange(ASSIGNMENTS) + 1_500_000_000,
    )


def test_a_heap_of_512_mb_loads_ranks_merges_and_removes(tmp_path):
    server = ManagedServer(tmp_path, release=RELEASE.version, heap_mb=512)
    try:
        address = server.start()
        with folkgraph.connect(address.uri, auth=(address.username, address.password)) as graph:
            data = crawl()
            assert graph.load(data).assignments_added == ASSIGNMENTS
            assert graph.rank().assignments == ASSIGNMENTS
            assert ask(address, "MATCH (n:User|Tag|Resource) RETURN sum(n.rank)") == [pytest.approx(1)]
            assert graph.load(data, replace=True).assignments_added == 0
            assert graph.merge_tags("0", "merged").assignments_moved == GIANT
            assert graph.remove(user="0").assignments == GIANT
            assert graph.status().assignments == ASSIGNMENTS - GIANT
            assert graph.check().problems == ()
        assert server.status().heap_mb == 512
    finally:
        server.stop()
