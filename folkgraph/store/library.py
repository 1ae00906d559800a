"""The users' queries in `cypher/library`."""

import re
from dataclasses import dataclass

from folkgraph.store.statements import CYPHER


@dataclass(frozen=True)
class LibraryQuery:
    name: str
    text: str

    @property
    def summary(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\$(\w+)", self.text)))


def library() -> dict[str, LibraryQuery]:
    paths = sorted((CYPHER / "library").glob("*.cypher"))
    return {path.stem: LibraryQuery(path.stem, path.read_text(encoding="utf-8")) for path in paths}
