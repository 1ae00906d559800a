"""The routes that rank, explain and look up."""

from typing import cast

from fastapi import FastAPI, Response

from folkgraph.questions import answers, lookups, rankings
from folkgraph.questions.documents import rankings_document
from folkgraph.questions.requests import Top, Topic, TrendsSince
from folkgraph.questions.view import View
from folkgraph.web.service import Service, gives


def add_routes(app: FastAPI, service: Service) -> None:
    computed, look_ups, analyses = service.computed, service.look_ups, service.analyses

    @app.get("/api/top", **gives(answers.Rankings))
    async def top(asked: Top) -> Response:
        """The best by global Adapted PageRank."""
        return await computed(look_ups, lambda view: _top(view, asked))

    @app.get("/api/topic", **gives(answers.Rankings, 404, 503))
    async def topic(asked: Topic) -> Response:
        """Users, tags and resources by FolkRank, for any mix of seeds."""
        return await computed(analyses, lambda view: rankings.topic(view.ranker, asked))

    @app.get("/api/explain", **gives(answers.Explained, 404, 503))
    async def explain(asked: rankings.Explain) -> Response:
        """Why one user, tag or resource has its score: in a topic, or with no seeds in the global ranking."""
        return await computed(analyses, lambda view: rankings.explain(view.ranker, asked, view.ranking))

    @app.get("/api/trends", **gives(answers.Movements, 404, 503))
    async def trends(asked: TrendsSince) -> Response:
        """What rose and what fell: overall, or within the topic of some seeds."""
        return await computed(analyses, lambda view: rankings.trends(view.ranker, asked, view.ranking))

    @app.get("/api/complete", **gives(answers.Lists))
    async def complete(asked: lookups.Complete) -> Response:
        """Names and titles for the letters typed so far."""
        return await computed(look_ups, lambda view: lookups.complete(view, asked))

    @app.get("/api/names", **gives(answers.Spellings))
    async def names(asked: lookups.Among) -> Response:
        """Whether some names exist, and how they are stored."""
        return await computed(look_ups, lambda view: lookups.names(view, asked))

    @app.get("/api/edges", **gives(answers.EdgeList, 404))
    async def edges(asked: lookups.Among) -> Response:
        """The graph among some users, tags and resources. A weight counts the assignments that hold both ends."""
        return await computed(analyses, lambda view: lookups.edges(view, asked))

    @app.get("/api/posts", **gives(answers.PostPage))
    async def posts(asked: lookups.PostsOf) -> Response:
        """The posts of a user or on a resource, newest first. With both, also that post's `tags`, which may be none."""
        return await computed(look_ups, lambda view: lookups.posts(view, asked))


def _top(view: View, asked: Top) -> answers.Rankings:
    if not view.is_empty:
        return rankings.top(view.ranker, asked, view.ranking)
    nothing: answers.Lists = {**rankings_document(dict.fromkeys(asked.kinds, ())), "error_bound": 0.0}
    empty = cast(answers.Rankings, {**nothing, "seeds": []})
    if asked.compare:
        empty["compare"] = dict.fromkeys(("adapted-pagerank", "degree"), nothing)
    return empty
