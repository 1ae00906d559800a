"""All that is derived from one folksonomy in memory. Rankers with other settings share it."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from folkgraph.data import Folksonomy
from folkgraph.data.changes import Changed
from folkgraph.data.counts import Counts
from folkgraph.data.names import Arrays
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.ranking.solver.changes import ChangedGraph
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache
from folkgraph.ranking.solver.solver import Solver
from folkgraph.ranking.solver.system import System
from folkgraph.settings import TOLERANCE
from folkgraph.text.changed_index import ChangedIndex
from folkgraph.text.index import Matcher, TextIndex, digest

if TYPE_CHECKING:
    from folkgraph.text.embeddings.embedder import Embedder, EmbeddingIndex

Table = TypeVar("Table")


class Solvable(Protocol):
    """What whole rankings need, whether the edges are here or on a cluster."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def data(self) -> Folksonomy: ...

    @property
    def matcher(self) -> Matcher: ...

    def system(self, damping: float) -> System: ...


class Tables:
    """Threads that race for a missing table each make an equal one, so there is no lock for a fork to inherit."""

    def __init__(self, data: Folksonomy, aliases: Mapping[str, str] | None = None, cache: Cache = no_cache) -> None:
        self._begin(Changed.of(data), aliases, cache, None)
        _ = self.edges

    def _begin(self, changed: Changed, aliases: Mapping[str, str] | None, cache: Cache, base: "Tables | None") -> None:
        self.changed, self.cache, self._base = changed, cache, base
        self.vocabulary = Vocabulary.of(changed, aliases)
        self._kept: dict[Hashable, Any] = {}

    def after(self, changed: Changed, aliases: Mapping[str, str] | None, cache: Cache = no_cache) -> "Tables":
        """Those of a later state, whose base is this data. Its solver and its text index build on the ones here."""
        later = Tables.__new__(Tables)
        later._begin(changed, aliases, cache, self)
        return later

    @property
    def base(self) -> "Tables":
        """Those before the changes, which hold what moves too slowly to be worth making again for each."""
        return self._base or self

    @property
    def data(self) -> Folksonomy:
        return self.changed.data

    @property
    def counts(self) -> Counts:
        return self.kept(Counts, lambda: Counts(self.data))

    @property
    def edges(self) -> Edges:
        return self.kept(Edges, lambda: Edges.from_arrays(self.cache("graph", lambda: Edges.of(self.data).arrays())))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tables, (self.data, self.vocabulary.aliases)

    def kept(self, key: Hashable, make: Callable[[], Table]) -> Table:
        """The table of that key, which is made at the first call."""
        if key not in self._kept:
            self._kept[key] = make()
        table: Table = self._kept[key]
        return table

    def holds(self, key: Hashable) -> bool:
        return key in self._kept

    def solver(self, damping: float, tolerance: float = TOLERANCE) -> Solver:
        def made() -> Solver:
            if self._base is None:
                return Solver(self.edges, damping, tolerance, self.cache)
            base = self._base.solver(damping, tolerance)
            return base.after(ChangedGraph.of(base.layout, self.changed)) if len(self.changed.difference[1]) else base

        return self.kept((Solver, damping, tolerance), made)

    def system(self, damping: float) -> System:
        return self.solver(damping).system

    @property
    def matcher(self) -> Matcher:
        """After a change it builds on the base's index, while `text` is made anew."""
        if (base := self._base) is None:
            return self.text
        return self.kept(
            ChangedIndex, lambda: ChangedIndex(base.text, self.changed) if self.changed.size else base.text
        )

    @property
    def text(self) -> TextIndex:
        def made() -> TextIndex:
            return TextIndex.from_arrays(self.text_arrays("index", lambda: TextIndex.of(self.counts).arrays()))

        return self.kept(TextIndex, made)

    def text_arrays(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Through the cache, for arrays that also depend on titles, texts and times."""
        return compute() if self.cache is no_cache else self.cache(f"text-{name}-{digest(self.data)}", compute)

    def embeddings(self, embedder: "Embedder") -> "EmbeddingIndex":
        from folkgraph.text.embeddings.embedder import EmbeddingIndex

        return self.kept((EmbeddingIndex, embedder.encoder), lambda: EmbeddingIndex(self.data, embedder))
