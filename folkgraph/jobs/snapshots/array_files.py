"""Named groups of arrays in a folder: written whole or not at all, checked when opened, and memory-mapped."""

import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from folkgraph.data.names import Arrays

# Windows cannot delete a mapped file or rename its folder, so there a ranker would keep removed names on disk.
MAPPED = sys.platform != "win32"


@dataclass(frozen=True)
class ArrayFiles:
    """The files only save time: damaged ones are computed again, and a folder that takes no writes is done without."""

    folder: Path

    def cached(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.open(name)) is None:
            self.save(name, arrays := compute())
        return arrays

    def open(self, name: str) -> Arrays | None:
        group = self.folder / name
        try:
            sums = json.loads((group / "checksums.json").read_bytes())
            paths = [group / f"{number}.npy" for number in range(len(sums))]
            # Before NumPy or a kernel reads it: kernels check no bounds.
            if sums and [_checksum(path) for path in paths] == sums:
                # Copy-on-write, since kernels would be compiled a second time for read-only arrays.
                return [np.asarray(np.load(path, mmap_mode="c" if MAPPED else None)) for path in paths]
        except (OSError, ValueError, TypeError):
            pass
        shutil.rmtree(group, ignore_errors=True)
        return None

    def save(self, name: str, arrays: Arrays) -> None:
        with suppress(OSError), tempfile.TemporaryDirectory(dir=self.folder) as unfinished:
            paths = [Path(unfinished, f"{number}.npy") for number in range(len(arrays))]
            for path, array in zip(paths, arrays, strict=True):
                np.save(path, array)
            Path(unfinished, "checksums.json").write_text(json.dumps([_checksum(path) for path in paths]))
            Path(unfinished).rename(self.folder / name)


def _checksum(path: Path) -> int:
    return zlib.crc32(np.memmap(path, mode="r").data)
