"""The routes that rank, explain and look up."""

from typing import Annotated

from fastapi import FastAPI, Query, Response

from folkgraph.data.scored import Scored
from folkgraph.methods.folkrank import FolkRank
from folkgraph.questions.documents import Document, titled_document, topic_document, trends_document
from folkgraph.questions.view import Node, View
from folkgraph.ranking.results import Ranking
from folkgraph.settings import KINDS, Kind
from folkgraph.web import answers, asking
from folkgraph.web.problems import Refusal, about
from folkgraph.web.service import Service, problems


def add_routes(app: FastAPI, service: Service) -> None:
    plain, naming = problems(401, 422, 429), problems(401, 404, 422, 429, 503)

    @app.get("/api/top", response_model=answers.Rankings, responses=plain)
    async def top(asked: Annotated[asking.Top, Query()]) -> Response:
        """The best by global Adapted PageRank."""
        return await service.computed(service.look_ups, lambda view: _top(view, asked))

    @app.get("/api/topic", response_model=answers.Rankings, responses=naming)
    async def topic(asked: Annotated[asking.Topic, Query()]) -> Response:
        """Users, tags and resources by FolkRank, for any mix of seeds."""
        return await service.computed(service.analyses, lambda view: _topic(view, asked))

    @app.get("/api/explain", response_model=answers.Explained, responses=naming)
    async def explain(asked: Annotated[asking.Explain, Query()]) -> Response:
        """Why one user, tag or resource has its score: in a topic, or with no seeds in the global ranking."""
        return await service.computed(service.analyses, lambda view: _explain(view, asked))

    @app.get("/api/trends", response_model=answers.Trends, responses=naming)
    async def trends(asked: Annotated[asking.Trends, Query()]) -> Response:
        """What rose and what fell: overall, or within the topic of some seeds."""
        return await service.computed(service.analyses, lambda view: _trends(view, asked))

    @app.get("/api/complete", response_model=answers.Completions, responses=plain)
    async def complete(asked: Annotated[asking.Complete, Query()]) -> Response:
        """Names and titles with a word that starts with the text, ordered by global rank."""
        return await service.computed(
            service.look_ups,
            lambda view: titled_document(
                view.data, {kind: view.complete(kind, asked.q, asked.k) for kind in asked.kinds}
            ),
        )

    @app.get("/api/edges", response_model=answers.Edges, responses=naming)
    async def edges(asked: Annotated[asking.Nodes, Query()]) -> Response:
        """The graph among some users, tags and resources. A weight counts the assignments that hold both ends."""
        return await service.computed(service.analyses, lambda view: _edges(view, asked))


def _top(view: View, asked: asking.Top) -> Document:
    if not len(view.data):
        nothing = titled_document(view.data, dict.fromkeys(asked.kinds, ()))
        compared = {"compare": dict.fromkeys(("adapted-pagerank", "degree"), nothing)} if asked.compare else {}
        return {**nothing, **compared, "error_bound": 0.0, "seeds": []}

    def lists(ranking: Ranking) -> dict[Kind, list[Scored]]:
        return {kind: ranking.top(kind, asked.k) for kind in asked.kinds}

    return {**topic_document(view.ranker, view.ranking, lists, compare=asked.compare), "seeds": []}


def _topic(view: View, asked: asking.Topic) -> Document:
    if asked.candidate and not asked.only:
        raise Refusal(422, "Say what the candidates are, with only=users, tags or resources.", "only")
    ranker, ranking = _ranked(view, asked)
    if ranking.is_global:
        raise Refusal(422, "There are no seeds. Give at least one tag, user or resource, or a title.", "tag")
    among = asked.candidate or None

    def lists(of: Ranking) -> dict[Kind, list[Scored]]:
        with about("new_to"):
            return {
                kind: of.top(kind, asked.k, exclude_seeds=asked.exclude_seeds, new_to=asked.new_to, among=among)
                for kind in asked.kinds
            }

    document = topic_document(ranker, ranking, lists, compare=asked.compare, explain=asked.explain)
    return {**document, "seeds": _seeds(ranking)}


def _explain(view: View, asked: asking.Explain) -> Document:
    ranker, ranking = _ranked(view, asked)
    name = _known(view, asked.kind, asked.name, "name")
    (why,) = ranker.explain(ranking, asked.kind, [name], asked.neighbours)
    document = titled_document(view.data, {asked.kind: [Scored(why.name, why.score)]}, {asked.kind: [why]})
    return {"kind": asked.kind, **document[f"{asked.kind}s"][0]}


def _trends(view: View, asked: asking.Trends) -> Document:
    ranker, ranking = _ranked(view, asked)
    with about("since"):
        return {**trends_document(ranker.trends(asked.since, ranking), asked.kinds, asked.k), "seeds": _seeds(ranking)}


def _edges(view: View, asked: asking.Nodes) -> Document:
    nodes: list[Node] = [(kind, _known(view, kind, text, kind)) for kind in KINDS for text in getattr(asked, kind)]
    return {
        "edges": [
            {"ends": [{"kind": kind, "name": name} for kind, name in (one, other)], "weight": weight}
            for one, other, weight in (view.edges(nodes) if nodes else ())
        ]
    }


def _ranked(view: View, asked: asking.Seeds) -> tuple[FolkRank, Ranking]:
    """With no seeds, the global ranking."""
    seeds: dict[str, dict[str, float]] = {}
    for kind in KINDS:
        plain = {_known(view, kind, text, kind): 1.0 for text in getattr(asked, kind)}
        weighted = map(asking.name_and_weight, getattr(asked, field := f"weighted_{kind}"))
        seeds[f"{kind}s"] = plain | {_known(view, kind, text, field): weight for text, weight in weighted}
    ranker = view.ranker.using(asked.variant or view.solving.variant)
    if not (any(seeds.values()) or asked.title):
        return ranker, view.ranking
    with about("title"):
        return ranker, ranker.topic(**seeds, title=asked.title)


def _known(view: View, kind: Kind, text: str, field: str) -> str:
    with about(field):
        return view.data.names(kind)[view.ranker.vocabulary.require(kind, text)]


def _seeds(ranking: Ranking) -> list[Document]:
    seeds = [{"kind": seed.kind, "name": ranking.vocabulary.names(seed.kind)[seed.id]} for seed in ranking.named]
    titles = ranking.vocabulary.titles_of([seed["name"] for seed in seeds if seed["kind"] == "resource"])
    return [
        seed | {"title": titles[seed["name"]]} if seed["kind"] == "resource" and seed["name"] in titles else seed
        for seed in seeds
    ]
