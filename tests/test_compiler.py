"""Numba's cache across upgrades. Each run is a new process on a small package that has the real `compiler`."""

import os
import shutil
import subprocess
import sys

import pytest

from folkgraph import compiler, progress

FILES = {
    "__init__.py": "__version__ = '1'",
    "shapes.py": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    first: int\n    second: int",
    "factors.py": "FACTOR = 10",
    "inner.py": """
from folkgraph.compiler import kernel
from folkgraph.factors import FACTOR
@kernel
def scaled(number):
    return number * FACTOR
""",
    "outer.py": """
import numpy as np
from folkgraph.compiler import kernel
from folkgraph.inner import scaled
@kernel
def largest(pair):
    return np.array([scaled(pair.first), pair.second]).max()
""",
    "__main__.py": """
import sys
from folkgraph.outer import largest
from folkgraph.shapes import Pair
print(largest(Pair(2, 3)), len(largest.stats.cache_hits), "scipy.linalg" in sys.modules)
""",
}


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "folkgraph").mkdir()
    shutil.copy(compiler.__file__, folder)
    shutil.copy(progress.__file__, folder)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def run(package):
    """The result, whether it came from the cache, and whether SciPy was loaded."""
    command = [sys.executable, "-B", "-m", "folkgraph"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "kernels")}
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_a_listener_hears_once_of_compiling_and_never_of_loading(package):
    listen = "import sys, folkgraph.progress as p; p.before_compiling.append(lambda: print('compiling'))"
    change(package, "import sys", listen)
    assert run(package)[:2] == ["compiling", "20"]
    assert run(package)[0] == "20"


def change(package, old, new):
    for name in FILES:
        (package / name).write_text((package / name).read_text().replace(old, new))


def test_a_kernel_is_kept_until_something_that_went_into_it_changes(package):
    assert run(package)[:2] == ["20", "0"]
    assert run(package) == ["20", "1", "False"]
    change(package, "Pair", "Couple")  # the kernel's own file stays as it is
    assert run(package)[:2] == ["20", "0"]
    change(package, "FACTOR = 10", "FACTOR = 7")
    assert run(package)[:2] == ["14", "0"]
    change(package, "__version__ = '1'", "__version__ = '2'")
    assert run(package)[:2] == ["14", "0"]
