"""From a question in names to an answer in names."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored
from folkgraph.data.vocabulary import Name, listed
from folkgraph.errors import InputError
from folkgraph.methods.related.groups import Groups
from folkgraph.methods.related.likeness import like
from folkgraph.methods.related.results import Found, Reason, Related
from folkgraph.ranking.queries import ABSENT, Post, Query
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.tables import Tables
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, check_k

if TYPE_CHECKING:
    from folkgraph.data.counts import Floats
    from folkgraph.text.embeddings.embedder import Embedder


def related(
    tables: Tables,
    resource: Name | None = None,
    k: int = 10,
    *,
    title: str | None = None,
    text: str | None = None,
    tags: Sequence[str] = (),
    user: Name | None = None,
    embedder: "Callable[[], Embedder | None]" = lambda: None,
    damping: float = DAMPING,
) -> Related:
    """`embedder` is called only where there is use for one. `damping` is that of the best overall."""
    check_k(k)
    vocabulary, tags = tables.vocabulary, [str(tag) for tag in listed(tags)]
    post = Post.of(Query(user, resource, tags, title, None, text), vocabulary)
    is_draft, has_resource = bool(tags) or title is not None or text is not None, resource not in (None, "")
    if (for_user := user not in (None, "")) == (is_draft or has_resource):
        raise InputError("Ask either for a user, or for a resource or a draft's title, text or tags.")
    if for_user:
        found = _for_user(tables, post.user, k, damping)
    else:
        if resource is not None and not is_draft:
            vocabulary.require("resource", resource)
        found = like(tables, post, k, embedder())
    names = vocabulary.resources.take(found.resources)
    scored = map(Scored, names, found.scores.tolist())
    return Related(scored, vocabulary.titles_of(names), found.reasons, post.unknown, for_user and post.user == ABSENT)


def _for_user(tables: Tables, user: int, k: int, damping: float) -> Found:
    """Where the user's interests lead to too few, the best overall follow, with the score 0."""
    if user == ABSENT:
        resources, scores = _best_overall(tables, damping)
        return Found(resources[:k], scores[:k], lambda: _overall_reasons(tables, resources[:k]))
    from folkgraph.methods.related.interests import wanted_by  # it imports SciPy's solvers

    found, own = wanted_by(tables, user, k)
    if len(found.resources) == k:
        return found
    rest = _best_overall(tables, damping)[0][: k + len(own)]
    rest = rest[~np.isin(rest, np.append(own, found.resources))][: k - len(found.resources)]
    return Found(
        np.append(found.resources, rest),
        np.append(found.scores, np.zeros(len(rest))),
        lambda: [*found.reasons(), *_overall_reasons(tables, rest)],
    )


def _best_overall(tables: Tables, damping: float) -> "tuple[Ids, Floats]":
    def ranked() -> "tuple[Ids, Floats]":
        scores = Ranker(tables, damping, VARIANT, TOLERANCE).rank().scores("resource")
        order = np.argsort(-scores, kind="stable").astype(np.int32)
        return order, scores[order]

    return tables.kept((_best_overall, damping), ranked)


def _overall_reasons(tables: Tables, resources: Ids) -> list[Reason]:
    return [Reason(taggers=count) for count in Groups.of(tables).posts_on(resources).tolist()]
