"""All that is derived from one folksonomy in memory. Rankers with other settings share it."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from folkgraph.data import Folksonomy
from folkgraph.data.counts import Counts
from folkgraph.data.names import Arrays
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache
from folkgraph.ranking.solver.solver import Solver
from folkgraph.ranking.solver.system import System
from folkgraph.settings import TOLERANCE
from folkgraph.text.index import TextIndex, digest

if TYPE_CHECKING:
    from folkgraph.text.embeddings import Embedder, EmbeddingIndex

Table = TypeVar("Table")


class Solvable(Protocol):
    """What whole rankings need, whether the edges are here or on a cluster."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def data(self) -> Folksonomy: ...

    @property
    def text(self) -> TextIndex: ...

    def system(self, damping: float) -> System: ...


class Tables:
    """Threads that race for a missing table each make an equal one, so there is no lock for a fork to inherit."""

    def __init__(self, data: Folksonomy, aliases: Mapping[str, str] | None = None, cache: Cache = no_cache) -> None:
        self.data, self.cache, self.counts = data, cache, Counts(data)
        self.vocabulary = Vocabulary.of(data, aliases)
        self.edges = Edges.from_arrays(cache("graph", lambda: Edges.of(data).arrays()))
        self._kept: dict[Hashable, Any] = {}
        self.text_was_read = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Tables, (self.data, self.vocabulary.aliases)

    def kept(self, key: Hashable, make: Callable[[], Table]) -> Table:
        """The table of that key, which is made at the first call."""
        if key not in self._kept:
            self._kept[key] = make()
        table: Table = self._kept[key]
        return table

    def solver(self, damping: float, tolerance: float = TOLERANCE) -> Solver:
        return self.kept((Solver, damping, tolerance), lambda: Solver(self.edges, damping, tolerance, self.cache))

    def system(self, damping: float) -> System:
        return self.solver(damping).system

    @property
    def text(self) -> TextIndex:
        def made() -> TextIndex:
            return TextIndex.from_arrays(self.text_arrays("index", lambda: TextIndex.of(self.counts).arrays()))

        self.text_was_read = True
        return self.kept(TextIndex, made)

    def text_arrays(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Through the cache, for arrays that also depend on titles, texts and times."""
        return compute() if self.cache is no_cache else self.cache(f"text-{name}-{digest(self.data)}", compute)

    def embeddings(self, embedder: "Embedder") -> "EmbeddingIndex":
        from folkgraph.text.embeddings import EmbeddingIndex

        return self.kept((EmbeddingIndex, embedder.encoder), lambda: EmbeddingIndex(self.data, embedder))
