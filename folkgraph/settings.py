"""Defaults and folders. It imports little, because `--help` shows the defaults."""

import os
from pathlib import Path
from typing import Literal

Kind = Literal["user", "tag", "resource"]
KINDS: tuple[Kind, ...] = ("user", "tag", "resource")

DAMPING = 0.7
TOLERANCE = 1e-6


def home() -> Path:
    """The folder of the managed database, snapshots and models."""
    import platformdirs

    return Path(os.environ.get("FOLKGRAPH_HOME") or platformdirs.user_data_dir("folkgraph")).expanduser().resolve()
