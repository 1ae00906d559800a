"""Sets up `.venv` for demo.py and test.py, with nothing but the standard library.

Run by itself, it installs the extras that it is given: python scripts/environment.py test lint
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe" if os.name == "nt" else VENV / "bin" / "python"
# Its first line identifies what was installed, and the others name the extras.
STAMP = VENV / "folkgraph-installed.txt"
FIND_JAVA = "from folkgraph.localdb import releases as r, runtime; runtime.find_java(r.RELEASES[r.DEFAULT_RELEASE])"


def prepare(*extras: str) -> None:
    """Install folkgraph with these extras, and with Java if the machine has none that suits."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"folkgraph needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if not PYTHON.exists():
        _create()
    _install(set(extras))
    if not _succeeds("-c", FIND_JAVA):
        _install({"java"})


def run(*arguments: str) -> int:
    """Run the environment's Python as if the environment were active, and return its exit code."""
    environment = {**os.environ, "PATH": os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])}
    # Nothing is compiled at the install, so with this set every Python that a test starts would compile its imports.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with subprocess.Popen([PYTHON, *arguments], cwd=ROOT, env=environment) as child:
        while True:
            try:
                return child.wait()
            except KeyboardInterrupt:
                # The child got the Ctrl-C too, and needs time to stop its server.
                continue


def _create() -> None:
    _say(f"Creating {VENV}")
    STAMP.unlink(missing_ok=True)
    # A link to a Python that is gone would not be replaced.
    for link in PYTHON.parent.glob("python*"):
        link.unlink()
    if subprocess.run([sys.executable, "-m", "venv", "--without-pip", VENV]).returncode:
        sys.exit(f"Cannot create {VENV}. Check that the folder is writable.")


def _install(extras: "set[str]") -> None:
    # The path counts, because an editable install points at the folder it was made in.
    identity = "1 " + hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed_identity, *installed = STAMP.read_text("utf-8").split("\n") if STAMP.exists() else [""]
    if installed_identity != identity:
        installed = []
    elif extras <= set(installed):
        return
    if not (_succeeds("-m", "pip", "--version") or _succeeds("-m", "ensurepip")):
        sys.exit("This Python cannot install pip. On Debian and Ubuntu, install python3-venv and run this again.")
    target = f".[{','.join(sorted(extras))}]" if extras else "."
    _say(f"Installing {target} into {VENV}. This happens once.")
    if run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--editable", target):
        sys.exit("pip failed. Mend the cause that it names above, and run this again.")
    STAMP.write_text("\n".join([identity, *sorted(extras.union(installed))]), "utf-8")


def _succeeds(*arguments: str) -> bool:
    return subprocess.run([PYTHON, *arguments], cwd=ROOT, capture_output=True).returncode == 0


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    prepare(*sys.argv[1:])
