"""How much memory the server gets."""

from dataclasses import dataclass
from pathlib import Path

# A store with its indexes takes about this much for each assignment.
STORE_BYTES_PER_ASSIGNMENT = 128
_SMALLEST_MB = 512
_LARGEST_HEAP_MB = 4096
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


@dataclass(frozen=True)
class Memory:
    """Upper limits. The server takes memory as it needs it."""

    heap_mb: int
    page_cache_mb: int

    def covers(self, other: "Memory") -> bool:
        return self.heap_mb >= other.heap_mb and self.page_cache_mb >= other.page_cache_mb


def memory_for(store_bytes: int, machine_mb: int) -> Memory:
    """A page cache that holds the store, and a heap twice that, each within a quarter of the machine.

    Sizes are powers of two, so that growing data seldom needs a restart.
    """
    store_mb = 1 << (store_bytes * 5 // 4 >> 20).bit_length()
    share_mb = machine_mb // 4
    return Memory(
        heap_mb=min(max(2 * store_mb, _SMALLEST_MB), _LARGEST_HEAP_MB, max(share_mb, _SMALLEST_MB)),
        page_cache_mb=min(max(store_mb, _SMALLEST_MB), share_mb),
    )


def machine_memory_mb() -> int:
    """The machine's memory, or the limit of the container that this runs in."""
    import psutil

    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())]) >> 20
