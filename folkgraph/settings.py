"""Settings, their defaults and their checks. It imports little, because `--help` shows the defaults."""

import os
import re
from numbers import Integral, Real
from pathlib import Path
from typing import Literal, get_args

from folkgraph.errors import InputError

Kind = Literal["user", "tag", "resource"]
KINDS: tuple[Kind, ...] = ("user", "tag", "resource")
Split = Literal["latest", "random", "time"]
Variant = Literal["paper", "per-kind", "degree", "adapted-pagerank"]

DAMPING = 0.7
TOLERANCE = 1e-6
VARIANT: Variant = "paper"
SUGGESTIONS = 50  # tags that `precompute` stores on a node
WATCH_SECONDS = 60
TOPIC_NODES = 1000  # of each label, that get the score of a saved topic


def check_solver(damping: float, tolerance: float) -> None:
    if not (isinstance(damping, Real) and 0 <= damping < 1):
        raise InputError(f"The damping must be at least 0 and below 1, not {damping!r}. The default is {DAMPING}.")
    if not (isinstance(tolerance, Real) and 0 < tolerance < 1):
        raise InputError(f"The tolerance must be above 0 and below 1, not {tolerance!r}. The default is {TOLERANCE}.")


def check_k(k: int) -> None:
    if not (isinstance(k, Integral) and k >= 1):
        raise InputError(f"k is the length of a list, so it must be a whole number from 1 up, not {k!r}.")


def check_offset(offset: int) -> None:
    if not (isinstance(offset, Integral) and offset >= 0):
        raise InputError(f"The offset counts results to skip, so it must be a whole number from 0 up, not {offset!r}.")


def check_min_score(min_score: float) -> None:
    if not (isinstance(min_score, Real) and abs(min_score) < float("inf")):
        raise InputError(f"The least score must be a finite number, not {min_score!r}.")


def check_weight(name: object, weight: float) -> None:
    if not (isinstance(weight, Real) and 1e-100 <= weight <= 1e100):  # so that its scores neither vanish nor overflow
        raise InputError(
            f"The weight of {name!r} must be a finite number above 0, from 1e-100 to 1e100, not {weight!r}."
        )


def check_topic_name(name: str) -> None:
    """The name becomes part of a property's key in Cypher text."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name)):
        raise InputError(
            f"{name!r} is not a plain identifier. A topic's name has up to 64 letters from A to Z, digits and "
            "underscores, and does not start with a digit."
        )


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise InputError(f"There is no kind {kind!r}. Choose one of: {', '.join(KINDS)}.")


def check_variant(variant: str) -> None:
    if variant not in get_args(Variant):
        raise InputError(f"There is no variant {variant!r}. Choose one of: {', '.join(get_args(Variant))}.")


def home() -> Path:
    """The folder of the managed database, snapshots and models."""
    import platformdirs

    return Path(os.environ.get("FOLKGRAPH_HOME") or platformdirs.user_data_dir("folkgraph")).expanduser().resolve()
