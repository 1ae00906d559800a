"""The files of `cypher/`."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from folkgraph.settings import Kind, check_topic_name

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
CYPHER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


def label(kind: Kind) -> str:
    return kind.capitalize()


@cache
def statement(name: str, kind: Kind | None = None) -> str:
    """A statement of `cypher/store`. The kind's label replaces `Kind`, since a label parameter would use no index."""
    text = (CYPHER / "store" / f"{name}.cypher").read_text(encoding="utf-8")
    return text.replace("Kind", label(kind)) if kind else text


def for_topic(text: str, topic: str) -> str:
    """A statement with the topic's name in its property key, since a key given as a parameter would use no index."""
    check_topic_name(topic)
    return text.replace("folkrank_TOPIC", f"folkrank_{topic}")


def filled(name: str, **parts: str) -> str:
    """A statement of `cypher/store/mapped`, with each of its words in capitals replaced by the part of that name."""
    code = re.sub(r"^//.*\n", "", statement(f"mapped/{name}"), flags=re.MULTILINE)
    return re.sub(r"\b[A-Z_]+\b", lambda word: parts.get(word[0].lower(), word[0]), code)


def quoted(name: str) -> str:
    """Any label or key as an identifier. Cypher reads \\u escapes even between backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def any_of(labels: Iterable[str]) -> str:
    """A label expression. The empty string stands for nodes with no label."""
    return "|".join(quoted(label) if label else "!%" for label in labels) or "%&!%"
