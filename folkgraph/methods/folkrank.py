"""The ranker: names in, names out."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Self, overload

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.vocabulary import Name, listed
from folkgraph.errors import InputError
from folkgraph.methods.baselines import Baseline
from folkgraph.methods.catalogue import DEFAULT, LEARNED, VARIANT_OF, check_method, check_solves
from folkgraph.methods.learned.model import TrainReport, require_lightgbm
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.methods.recommending import Pipeline
from folkgraph.methods.scorer import Scorer, Solve, Wanted
from folkgraph.progress import Progress, silent
from folkgraph.ranking.explanation import NEIGHBOURS, Explainer, Explanation
from folkgraph.ranking.queries import Query, QueryLike
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.results import Moment, Ranking, Recommendation
from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.ranking.tables import Tables
from folkgraph.ranking.trends import Trends, state_before
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, Kind, Split, Variant, check_k, check_kind, check_min_score

if TYPE_CHECKING:
    from datetime import datetime
    from os import PathLike

    from distributed import Client
    from scipy.sparse import csr_array

    from folkgraph.data import Readable
    from folkgraph.methods.merges.proposals import Proposals
    from folkgraph.methods.related.results import Related

    ModelLike = str | PathLike[str] | ModelPlace


class FolkRank(Ranker[Tables]):
    """Rankings and recommendations for one folksonomy. Any number of threads can share one, and so can forks."""

    def __init__(
        self,
        data: "Folksonomy | Readable | Tables | None" = None,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        *,
        method: str = DEFAULT,
        model: "ModelLike | None" = None,
        aliases: Mapping[str, str] | None = None,
        progress: Progress = silent,
    ) -> None:
        """`data` is a `Folksonomy`, or a file or frame to read. `method` and `model` are `recommend`'s defaults.

        `aliases` leads from other spellings of tags, already normalised, to those in the data.
        """
        super().__init__(None, damping, variant, tolerance)
        check_method(method)
        self.method, self.progress, place = method, progress, ModelPlace()
        if isinstance(data, Tables):
            self._held = data
        elif data is not None:
            self._held = Tables(_with_assignments(data), aliases)
            place = ModelPlace.of_data(self.data)
        self.model = place.at(model)

    def __repr__(self) -> str:
        held = "no data" if self._held is None else f"{len(self.tables.changed):,} assignments"
        return f"<FolkRank: {held}, method={self.method!r}, variant={self.variant!r}, damping={self.damping}>"

    @property
    def data(self) -> Folksonomy:
        return self._source.data

    @property
    def tables(self) -> Tables:
        """All that is derived from the data. It is for folkgraph's own modules, and changes between releases."""
        return self._source

    @property
    def name(self) -> str:
        """What an evaluation calls it."""
        return self.method

    def fit(self, data: "Folksonomy | Readable") -> Self:
        """Answer from this data from now on. With the method `learned`, also train on it."""
        self._held, self.model = Tables(_with_assignments(data)), ModelPlace()
        if self.method == LEARNED:
            self.train()
        return self

    def sharing(self, tables: Tables) -> Self:
        """A ranker with these settings over the tables of another, and with no model yet."""
        twin = copy(self)
        twin._held, twin.model = tables, ModelPlace(embeddings=self.model.embeddings)
        return twin

    def train(
        self,
        *,
        embed: bool = False,
        encoder: "str | PathLike[str] | None" = None,
        model: "str | PathLike[str] | None" = None,
        split: Split | None = None,
        seed: int = 0,
    ) -> TrainReport:
        """Fit the method `learned`. It is saved as the model of the data's file or database, or at the path `model`.

        `embed` adds the default sentence embedding, and `encoder` another, by name or folder. `split` says which posts
        it will be asked about, as in `evaluate`.
        """
        from folkgraph.methods.learned.training import fit_model
        from folkgraph.text.embeddings.embedder import Embedder
        from folkgraph.text.embeddings.encoders import DEFAULT_ENCODER, Encoder

        require_lightgbm()
        place, embedder = self.model.at(model), None
        place.check_replaceable()
        if embed or encoder:
            embedder = Embedder(
                Encoder.named(encoder or DEFAULT_ENCODER, download=True), place.embeddings, self.progress
            )
            self.tables.embeddings(embedder)
        if embedder and place.path:
            place.embeddings.keep_only(self.data.resources.array.to_pylist(), self.data.tags.array.to_pylist())
        fitted = fit_model(self.tables, self.damping, embedder, split=split, seed=seed, progress=self.progress)
        self.model = place.saved(fitted)
        return fitted.report

    def recommend(
        self,
        user: Name | None = None,
        resource: Name | None = None,
        k: int = 5,
        *,
        tags: Sequence[str] = (),
        title: str | None = None,
        text: str | None = None,
        time: "datetime | None" = None,
        method: str | None = None,
        model: "ModelLike | None" = None,
        min_score: float | None = None,
        among: Iterable[str] | None = None,
        fast: bool = False,
        explain: bool = False,
        precise: bool = False,
    ) -> Recommendation:
        """The best tags for a post, which may be by a new user and on a new resource.

        `tags`, typed so far, steer the list and are left out of it. `among` keeps to some tags, and `min_score` to good
        ones. A solve stops once the order is proven; with `precise`, it goes on until the scores have converged too.
        """
        check_solves(method or self.method, fast=fast, explain=explain)
        pipeline = self._pipeline(method, model, k, min_score, among, fast, precise)
        return pipeline.one(Query(user, resource, tags, title, time, text), explain=explain)

    @overload
    def recommend_many(
        self,
        queries: Sequence[QueryLike],
        k: int = 5,
        *,
        method: str | None = None,
        model: "ModelLike | None" = None,
        min_score: float | None = None,
        among: Iterable[str] | None = None,
        fast: bool = False,
        client: "Client | None" = None,
    ) -> list[Recommendation]: ...
    @overload
    def recommend_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 5,
        *,
        method: str | None = None,
        model: "ModelLike | None" = None,
        min_score: float | None = None,
        among: Iterable[str] | None = None,
        fast: bool = False,
        client: "Client | None" = None,
    ) -> Iterable[Recommendation]: ...
    def recommend_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 5,
        *,
        method: str | None = None,
        model: "ModelLike | None" = None,
        min_score: float | None = None,
        among: Iterable[str] | None = None,
        fast: bool = False,
        client: "Client | None" = None,
    ) -> Iterable[Recommendation]:
        """`recommend` for each (user, resource) or `Query`, in order, solved in blocks on every core.

        A list or tuple gives a list. Any other iterable gives an iterator, which streams in bounded memory.
        With a Dask `client`, its workers do the work.
        """
        check_solves(method or self.method, fast=fast, explain=False)
        pipeline = self._pipeline(method, model, k, min_score, among, fast, False)
        if not isinstance(queries, Sequence):
            return pipeline.many(queries, client)
        # A lone exact solve gets every core, and a few local ones are not worth another thread.
        if client is None and len(queries) <= (LANES if fast else 1):
            return [pipeline.one(query, explain=False) for query in queries]
        return list(pipeline.many(queries, client))

    def related(
        self,
        resource: Name | None = None,
        k: int = 10,
        *,
        title: str | None = None,
        text: str | None = None,
        tags: Sequence[str] = (),
        user: Name | None = None,
        model: "ModelLike | None" = None,
    ) -> "Related":
        """Resources like a stored one or like a draft, or else resources that are new to a `user`, with reasons.

        Where the model was trained with an embedding, meaning counts too.
        """
        from folkgraph.methods.related import related

        embedder = partial(self.model.at(model).embedder, self.progress)
        return related(
            self.tables,
            resource,
            k,
            title=title,
            text=text,
            tags=tags,
            user=user,
            embedder=embedder,
            damping=self.damping,
        )

    def similar_tags(self, tag: Name | None = None, k: int = 20, *, model: "ModelLike | None" = None) -> "Proposals":
        """The likeliest pairs of tags that mean the same, or those with one tag."""
        from folkgraph.methods.merges.proposals import similar_tags

        return similar_tags(self, tag, k, model)

    def explain(
        self, ranking: Ranking, kind: Kind, names: Iterable[Name] | Name, neighbours: int = NEIGHBOURS
    ) -> list[Explanation]:
        """Why some nodes have their scores in a ranking, by the settings that it was made with."""
        return self.explain_all(ranking, {kind: names}, neighbours)[kind]

    def explain_all(
        self, ranking: Ranking, names: Mapping[Kind, Iterable[Name] | Name], neighbours: int = NEIGHBOURS
    ) -> dict[Kind, list[Explanation]]:
        """`explain` for several kinds, at the cost of one."""
        check_k(neighbours)
        for kind in names:
            check_kind(kind)
        solved = self._own(ranking).solved
        ids = {kind: [self.vocabulary.require(kind, name) for name in listed(some)] for kind, some in names.items()}
        explainer = Explainer(self.tables, solved.damping, solved.tolerance, solved.parts, solved.match)
        return {kind: explainer.explain(kind, some, neighbours) for kind, some in ids.items()}

    def trends(self, since: Moment, within: Ranking | None = None) -> Trends:
        """What rose and fell from the moment `since` until now: overall, or `within` one of this ranker's rankings."""
        later = self._own(within or self.rank())
        solved, names = later.solved, self.vocabulary.names
        past = FolkRank(state_before(self.data, since), solved.damping, solved.variant or VARIANT, solved.tolerance)
        if solved.variant is None:
            return Trends(past.degrees(), later)
        found = ((seed, past.data.names(seed.kind).find(names(seed.kind)[seed.id])) for seed in later.seeds)
        earlier = past.rank_seeds(tuple(seed._replace(id=id_) for seed, id_ in found if id_ is not None), later.title)
        if earlier.is_global and not later.is_global:
            raise InputError(f"None of the topic's seeds was in use before {since}. Give a later date, or other seeds.")
        return Trends(earlier, later)

    def adjacency(self) -> "csr_array[np.int32]":
        """The symmetric matrix W over users, then tags, then resources, each in the order of their names."""
        from scipy.sparse import csr_array

        starts, columns, weights, _ = Adjacency.of(self.tables.edges)  # not the solver's: SciPy sorts rows in place
        return csr_array((weights, columns, starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)))

    def _own(self, ranking: Ranking) -> Ranking:
        if ranking.solved.source is not self.tables and ranking.solved.source.data != self.data:
            raise InputError("That ranking is of other data. Ask the ranker that made it.")
        return ranking

    def _pipeline(
        self,
        method: str | None,
        model: "ModelLike | None",
        k: int,
        min_score: float | None,
        among: Iterable[str] | None,
        fast: bool,
        precise: bool,
    ) -> Pipeline:
        check_k(k)
        if min_score is not None:
            check_min_score(min_score)
        if model is not None and (method or self.method) != LEARNED:
            raise InputError(f"A model is for the method `learned`, not for `{method or self.method}`.")
        variant = VARIANT_OF.get(method or self.method) or self.variant
        wanted = Wanted(k, variant, None if among is None else self.vocabulary.among("tag", among), fast, precise)
        return Pipeline(self.tables, self._scorer(method or self.method, model), wanted, min_score)

    def _scorer(self, method: str, model: "ModelLike | None") -> Scorer:
        if method == LEARNED:
            from folkgraph.methods.learned.scorer import Learned

            place = self.model.at(model)
            if (loaded := place.load()).trees is not None:
                return Learned(self.tables, loaded, place.embedder(self.progress))
        elif method not in VARIANT_OF:
            return Baseline(method, self.tables.counts)
        solver = self.tables.solver(self.damping, self.tolerance)
        return self.tables.kept((Solve, solver), lambda: Solve(solver))  # one object, which a cluster is sent once


def _with_assignments(given: "Folksonomy | Readable") -> Folksonomy:
    if not isinstance(given, Folksonomy):
        from folkgraph.data import read

        given = read(given)
    if not len(given):
        raise InputError("There are no assignments to rank. Load some first.")
    return given
