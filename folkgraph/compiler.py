"""How kernels are compiled, and kept on disk."""

import hashlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.environment import Environment
from numba.core.runtime import rtsys

from folkgraph.progress import before_compiling

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (folkgraph[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile serially and without the GIL: Numba's own threads survive neither a fork nor several callers."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable, so every process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel's inner loop. It counts no references to its arrays, so it must make and return none."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))


class _Contents(caching.CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, result: object) -> tuple[object, ...]:
        """Machine code never reads the globals of Numba's NumPy functions, and to load them would import SciPy."""
        *parts, environments = super().reduce(result)
        return *parts, tuple(map(_without_numpy_globals, environments))


def _without_numpy_globals(environment: Any) -> Any:
    if not environment.globals["__name__"].startswith("numba.np."):
        return environment
    light = Environment(vars(numba))
    light.consts[:], light.env_name = environment.consts, environment.env_name
    return light


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba watches only a kernel's own file, and an upgrade leaves its cache in place.

    So the files are named after everything that went into the code, and those of other sources are never opened.
    """

    _impl_class = _Contents

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = _stamp(Path(inspect.getfile(function)))
        self._cache_file = _Files(self.cache_path, f"{self._impl.filename_base}.{stamp}", stamp)

    def load_overload(self, signature: object, context: object) -> Any:
        """Numba would first import all that it can compile, SciPy included. Finished code needs only its runtime."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(signature, context):
                return loaded
        with suppress(IndexError):  # nobody listens, or has been told
            before_compiling.pop()()
        return None


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except (AttributeError, ImportError):  # it names the class of an argument, which has since moved
            return {}


@cache
def _stamp(path: Path) -> str:
    """Of the version, the file and our files that it imports, and of their imports too if they hold kernels."""
    sources = {file: _source(file) for file in (_ROOT / "folkgraph" / "__init__.py", path)}
    for file in (pending := [path]):
        for imported in _imports(file):
            if imported not in sources:
                sources[imported] = _source(imported)
                pending += [imported] * ("from folkgraph.compiler " in sources[imported])
    return hashlib.sha256("\0".join(sources.values()).encode()).hexdigest()[:12]


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _imports(path: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(_source(path)):
        place = _ROOT.joinpath(*module.split("."))
        found += [place / f"{name}.py" for name in re.findall(r"\w+", names)] if place.is_dir() else []
        found.append(place.with_suffix(".py"))
    return [file for file in found if file.is_file()]
