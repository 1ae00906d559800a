"""One state of the folksonomy in memory, with all that is derived from it."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.posts import Posts
from folkgraph.data.scored import Scored
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import FolkGraphError, UnknownNameError
from folkgraph.methods.catalogue import DEFAULT
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.questions.answers import Suggestions
from folkgraph.questions.completion import Completion
from folkgraph.questions.requests import Choice
from folkgraph.questions.suggestions import recommend_many, suggestions_of
from folkgraph.ranking.queries import Query
from folkgraph.ranking.results import Recommendation
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, Kind, Variant
from folkgraph.store.state import Sizes

_NO_TAGS = Recommendation((), 0.0, is_global=True)


@dataclass(frozen=True)
class Solving:
    damping: float = DAMPING
    variant: Variant = VARIANT
    tolerance: float = TOLERANCE
    method: str = DEFAULT  # for requests that name none


class View:
    """It never changes, so any number of threads can read it while the next one is made. It may be empty."""

    def __init__(
        self, data: Folksonomy, aliases: Mapping[str, str], solving: Solving, model: ModelPlace | None = None
    ) -> None:
        self.data, self.aliases, self.solving, self.model = data, aliases, solving, model
        self.vocabulary = Vocabulary.of(data, aliases)
        self.counts = Sizes.of(data)
        self._completions: dict[Kind, Completion] = {}
        self.methods_used: set[str] = set()
        if len(data):
            settings = solving.damping, solving.variant, solving.tolerance
            self._ranker = FolkRank(data, *settings, method=solving.method, aliases=aliases, model=model)
            self.ranking = self._ranker.rank()
            # Now, and not in the first request: this builds the adjacency and the local solver.
            self._ranker.recommend(data.users[0], method=DEFAULT, fast=True)

    @property
    def ranker(self) -> FolkRank:
        if not len(self.data):
            raise UnknownNameError("There are no assignments yet. Add a post, or run `folkgraph load FILE`.")
        return self._ranker

    @cached_property
    def time_span(self) -> tuple[int, int] | None:
        """The earliest and the latest time of an assignment."""
        times = np.empty(0) if self.data.times is None else self.data.times[self.data.times != NO_TIME]
        return (int(times.min()), int(times.max())) if len(times) else None

    @cached_property
    def posts(self) -> Posts:
        return Posts(self.data)

    def recommend(
        self, choice: Choice, queries: Sequence[Query], abandoned: threading.Event | None = None
    ) -> list[Suggestions]:
        """Once `abandoned` is set, no more queries are begun, and the list ends early."""
        if not len(self.data):
            return [suggestions_of(query, _NO_TAGS) for query in queries]
        wanted = takewhile(lambda _: not (abandoned and abandoned.is_set()), queries)
        self.methods_used.add(choice.method or self.solving.method)
        return list(recommend_many(self._ranker, choice, wanted if len(queries) > LANES else queries))

    def prepare(self, earlier: "View | None") -> None:
        """Build now what requests like those to the `earlier` view would have to wait for.

        The text index is the costly part, so a change rebuilds it only once some request has read one.
        """
        if not len(self.data):
            return
        read_text = bool(earlier and len(earlier.data) and earlier.ranker.tables.text_was_read)
        with_text = read_text if earlier else self.data.titles is not None or self.data.texts is not None
        self.methods_used |= {self.solving.method, *(earlier.methods_used.copy() if earlier else ())}
        for method in self.methods_used.copy():
            with suppress(FolkGraphError):  # that request will report it
                title = self.data.tags[0] if with_text else None
                self._ranker.recommend(self.data.users[0], title=title, method=method, fast=method == DEFAULT)
        self._ranker.tables.text_was_read = read_text

    def complete(self, kind: Kind, text: str, k: int) -> list[Scored]:
        """Ordered by global rank, which is also the score."""
        if not len(self.data):
            return []
        if kind not in self._completions:
            self._completions[kind] = Completion(self.data, kind, self.ranking.scores(kind))
        return self._completions[kind].complete(text, k)


def compile_kernels(solving: Solving) -> None:
    """Ask every kind of question once on a toy, with and without text, so that no request waits for the compiler."""
    titles = ["x y", "x z", "x z"]
    toy = Folksonomy.from_columns(
        users=list("aab"), tags=list("xyx"), resources=list("rss"), titles=titles, texts=titles
    )
    ranker = FolkRank(toy, solving.damping, solving.variant, solving.tolerance)
    ranker.recommend("a", "r", fast=True)
    ranker.recommend("a", "https://example.org/x", title="x y", text="z", explain=True)
    ranker.recommend_many([("a", "r"), ("b", "s")])
    ranker.topic(title="x z")
    ranker.related("r")
    ranker.similar_tags()
