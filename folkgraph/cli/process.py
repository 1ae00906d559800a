"""What a command needs of its process, on every system: a quick start, Ctrl-C, its output's encoding, wildcards."""

import atexit
import gc
import glob
import io
import os
import sys
import threading
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

_SECONDS_WITHOUT_COLLECTING = 1.5


def put_off_collecting() -> None:
    """Imports make many objects and no garbage, and what is left at the exit goes with the process."""
    gc.disable()
    timer = threading.Timer(_SECONDS_WITHOUT_COLLECTING, gc.enable)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)


def import_without_pandas(*modules: str) -> None:
    """Arrow and Neo4j's driver load pandas wherever it is installed. That takes long, and no command has a frame."""
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        import_module("pyarrow").array([])  # it looks once, when it first converts a list
        for module in modules:
            import_module(module)
    finally:
        sys.meta_path.remove(finder)


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def keep_interrupts() -> None:
    """Python drops an exception that is raised in a finaliser or in a callback from C, as when Numba loads a kernel.

    If that was Ctrl-C, or the exit that a signal asked for, raise it again at the next call.
    """
    usual = sys.unraisablehook

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        error = dropped.exc_value
        if not isinstance(error, KeyboardInterrupt | SystemExit):
            usual(dropped)
            return

        def raise_again(frame: FrameType, event: str, argument: object) -> None:
            if event in ("call", "c_call"):
                raise error  # which also removes this function

        sys.setprofile(raise_again)  # a second signal would be handled, and dropped, inside this hook

    sys.unraisablehook = hook


def set_up_output() -> None:
    # Windows gives a file or a pipe a legacy code page. Its console is UTF-8 already.
    encoding = "utf-8" if _on_windows() and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name must not fail in a terminal that cannot show it.
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def with_files_expanded(options: dict[str, Any]) -> dict[str, Any]:
    """Windows' shells leave ~, * and ? to the program. Expand them in the options that are files, and in no other."""
    return {name: _expanded(value) for name, value in options.items()} if _on_windows() else options


def _expanded(value: object) -> object:
    if isinstance(value, list):
        return [each for item in value for each in (_matches(item) if isinstance(item, Path) else [item])]
    if isinstance(value, Path) and len(matches := _matches(value)) == 1:
        return matches[0]
    return value


def _matches(path: Path) -> list[Path]:
    text = os.path.expanduser(path)  # noqa: PTH111, since Path's raises for a ~name that is no user
    pattern = text.replace("[", "[[]")  # brackets are common in the names of files, and no wildcard on Windows
    return [Path(match) for match in sorted(glob.glob(pattern, recursive=True)) or [text]]  # noqa: PTH207


def _on_windows() -> bool:
    return sys.platform == "win32"
