"""One state of the folksonomy in memory, with all that is derived from it."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from folkgraph.data import Folksonomy
from folkgraph.data.changes import Changed, NewPost
from folkgraph.data.counts import Floats
from folkgraph.data.scored import Scored
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import FolkGraphError, UnknownNameError
from folkgraph.methods.catalogue import DEFAULT, VARIANT_OF
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.methods.related.likeness import trust
from folkgraph.questions.answers import Suggestions
from folkgraph.questions.completion import Completion
from folkgraph.questions.requests import Choice
from folkgraph.questions.suggestions import recommend_many, suggestions_of
from folkgraph.ranking.queries import Query
from folkgraph.ranking.results import Ranking, Recommendation
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.ranking.tables import Tables
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, VARIANT, Kind, Variant
from folkgraph.store.state import Sizes
from folkgraph.text.index import TextIndex

_NO_TAGS = Recommendation((), 0.0, is_global=True)
_LATELY_SECONDS = 60


@dataclass(frozen=True)
class Solving:
    damping: float = DAMPING
    variant: Variant = VARIANT
    tolerance: float = TOLERANCE
    method: str = DEFAULT  # for requests that name none


class View:
    """It never changes, so any number of threads can read it while the next one is made. It may be empty."""

    def __init__(
        self,
        changed: Changed,
        aliases: Mapping[str, str],
        solving: Solving,
        model: ModelPlace | None = None,
        earlier: "View | None" = None,
    ) -> None:
        """If the `earlier` view has the same base, this one builds on its tables, at the cost of the changes alone."""
        self.changed, self.aliases, self.solving, self.model = changed, aliases, solving, model
        self.vocabulary = Vocabulary.of(changed, aliases)
        users, tags, resources = (len(changed.names(kind)) for kind in KINDS)
        self.counts = Sizes(users, tags, resources, changed.posts, len(changed))
        self._asked_at: dict[str, float] = earlier._asked_at if earlier else {}  # by method
        self._in_use: set[object] = {
            key for key in (TextIndex, trust) if earlier and earlier._base and earlier._base.holds(key)
        }
        self._base: Tables | None = earlier._base if earlier and earlier.changed.base is changed.base else None
        self._has_new_base = self._base is None
        if len(changed):
            self._base = self._base or Tables(changed.base.data, aliases)
            same = not changed.size and self._base.vocabulary.aliases == aliases
            tables = self._base if same else self._base.after(changed, aliases)
            settings = solving.damping, solving.variant, solving.tolerance
            self._ranker = FolkRank(tables, *settings, method=solving.method, model=model)

    @property
    def data(self) -> Folksonomy:
        """After a change, the first to ask waits for a copy of it all. Suggestions and rankings do without."""
        return self.changed.data

    @property
    def is_empty(self) -> bool:
        return not len(self.changed)

    @property
    def ranker(self) -> FolkRank:
        if self.is_empty:
            raise UnknownNameError("There are no assignments yet. Add a post, or run `folkgraph load FILE`.")
        return self._ranker

    @cached_property
    def ranking(self) -> Ranking:
        return self.ranker.rank()

    def recommend(
        self, choice: Choice, queries: Sequence[Query], abandoned: threading.Event | None = None
    ) -> list[Suggestions]:
        """Once `abandoned` is set, no more queries are begun, and the list ends early."""
        if self.is_empty:
            return [suggestions_of(query, _NO_TAGS) for query in queries]
        wanted = takewhile(lambda _: not (abandoned and abandoned.is_set()), queries)
        self._asked_at[choice.method or self.solving.method] = time.monotonic()
        return list(recommend_many(self._ranker, choice, wanted if len(queries) > LANES else queries))

    def prepare(self) -> None:
        """Build now what requests would have to wait for. After a change, only methods that count or learn need it."""
        if self.is_empty:
            return
        lately = (method for method, at in self._asked_at.copy().items() if time.monotonic() - at < _LATELY_SECONDS)
        methods, base = {self.solving.method, *lately} - VARIANT_OF.keys(), self.changed.base
        if self._has_new_base:
            methods.add(DEFAULT)
            for kind in KINDS:
                base.uses(kind)
            tables = self._ranker.tables.base
            _ = self._base_scores(), base.time_span, tables.solver(self.solving.damping).layout.degrees_by_id
            if trust in self._in_use:
                trust(tables)
        with_text = base.data.titles is not None or base.data.texts is not None or TextIndex in self._in_use
        for method in methods:
            with suppress(FolkGraphError):  # that request will report it
                user, title = self.vocabulary.users[0], self.vocabulary.tags[0] if with_text else None
                self._ranker.recommend(user, title=title, method=method, fast=method == DEFAULT)

    def _base_scores(self) -> dict[Kind, Floats]:
        """The base keeps no `Ranking`, which refers back to it and would keep it until the next garbage collection."""

        def scores() -> dict[Kind, Floats]:
            ranking = self._ranker.sharing(base).rank() if self.changed.size else self.ranking
            return {kind: ranking.scores(kind) for kind in KINDS}

        return (base := self._ranker.tables.base).kept(Ranking, scores)

    def complete(self, kind: Kind, text: str, k: int) -> list[Scored]:
        """Ordered by global rank, which is also the score."""
        if self.is_empty:
            return []
        base = self._ranker.tables.base
        names = base.kept((Completion, kind), lambda: Completion.of(base.data, kind, self._base_scores()[kind]))
        return (
            names.after(self.changed, self.ranking.scores(kind), text, k)
            if self.changed.size
            else names.complete(text, k)
        )


def compile_kernels(solving: Solving) -> None:
    """Ask every kind of question once on a toy, with and without changes, so that no request waits for the compiler."""
    titles = ["x y", "x z", "x z"]
    toy = Folksonomy.from_columns(
        users=list("aab"), tags=list("xyx"), resources=list("rss"), titles=titles, texts=titles
    )
    base = Tables(toy)
    changed = base.changed.with_posts([NewPost("c", "t", {"z": 0}), NewPost("a", "s", {})], {"t": ("z", None)})
    for tables in (base, base.after(changed, None)):
        ranker = FolkRank(tables, solving.damping, solving.variant, solving.tolerance)
        ranker.recommend("a", "r", fast=True)
        ranker.recommend("a", "https://example.org/x", title="x y", text="z", explain=True)
        ranker.recommend_many([("a", "r"), ("b", "s")])
        ranker.topic(title="x z")
        _ = ranker.related("r").reasons
        ranker.similar_tags()
