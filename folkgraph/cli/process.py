"""What a command needs of its process, on every system: Ctrl-C, the encoding of its output, and wildcards."""

import glob
import io
import os
import sys
from pathlib import Path
from types import FrameType
from typing import Any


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
