"""Java's class data sharing: an archive of parsed and verified classes, which shortens later starts.

Each run lists the classes that it loads. After a stop, the lists become an archive, shared by all homes. That takes
longer than a start, so a process of low priority does it in the background. Java ignores an archive that does not fit.
"""

import re
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from folkgraph.localdb import processes
from folkgraph.progress import silent

# Java writes lines that are longer than it can read back.
_LONGEST_LINE = 4000
# The archive is built again once this many classes were missing from it.
_WORTH_ADDING = 1000
_BUILD = f"import sys; from {__name__} import build; build(*sys.argv[1:])"


def options(archive: Path, class_list: Path) -> list[str]:
    """Java's options to use the archive, if it is there, and to list what the run loads."""
    # Naming an archive that is missing would switch off Java's own.
    use = [f"-XX:SharedArchiveFile={archive}"] if archive.exists() else []
    return [*use, f"-XX:DumpLoadedClassList={class_list}", "-Xlog:cds*=off"]


def refresh_in_background(archive: Path, class_list: Path, java_command: list[str]) -> psutil.Process | None:
    """Build the archive anew if the run that wrote `class_list` loaded much that it lacks. Failure costs only speed."""
    with suppress(OSError, psutil.Error):
        if _extended(archive, class_list):
            archive.parent.mkdir(exist_ok=True)
            # A copy, because the home may be gone or running again by the time the build reads it.
            pending = archive.with_suffix(f".{secrets.token_hex(4)}.pending")
            shutil.copyfile(class_list, pending)
            command = [sys.executable, "-c", _BUILD, str(archive), str(pending), *java_command]
            return processes.spawn(command, cwd=archive.parent, log=archive.with_suffix(".log"))
    return None


def build(archive_name: str, pending_name: str, *java_command: str) -> None:
    """The background process."""
    archive, pending = Path(archive_name), Path(pending_name)
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        psutil.Process().nice(19)
        with suppress(OSError):  # Linux shares the cores among sessions first, and this one has its own
            Path("/proc/self/autogroup").write_text("19")
    # One lock for the folder, so that builds use one core between them.
    with processes.locked(archive.with_name("build.lock"), silent):
        # Each update of Java would otherwise leave its archives behind.
        for other in set(archive.parents[1].glob("classes-*")) - {archive.parent}:
            shutil.rmtree(other, ignore_errors=True)
        if entries := _extended(archive, pending):
            pending.write_text("".join(entries), "utf-8")
            partial = archive.with_suffix(".part")
            options = ["-Xshare:dump", f"-XX:SharedClassListFile={pending}", f"-XX:SharedArchiveFile={partial}"]
            if subprocess.run([*java_command, *options]).returncode == 0:
                if archive.exists():
                    archive.chmod(0o644)  # Java makes it read-only, and Windows does not replace such a file
                partial.replace(archive)
            # Also after a failure, so that a Java which cannot build an archive is not asked again and again.
            pending.replace(archive.with_suffix(".classes"))
        pending.unlink(missing_ok=True)


def _extended(archive: Path, class_list: Path) -> list[str]:
    """The archive's classes and the list's, or nothing if the list adds too few."""
    known = _entries(archive.with_suffix(".classes"))
    merged = list(dict.fromkeys(known + _entries(class_list)))
    return merged if len(merged) - len(known) >= _WORTH_ADDING else []


def _entries(class_list: Path) -> list[str]:
    """The lines of a list in a form that can be merged: without the numbers that newer Javas give to classes."""
    if not class_list.exists():
        return []
    lines = class_list.read_text("utf-8", "replace").splitlines(keepends=True)
    # A kill may have cut the last line short. Classes with a source belong to other class loaders.
    usable = (line for line in lines if line.endswith("\n") and len(line) < _LONGEST_LINE and " source: " not in line)
    return [re.sub(r" id: \d+", "", line) for line in usable if line.startswith("@lambda") or line[0] not in "@#"]
