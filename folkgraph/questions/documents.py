"""Results as the JSON that the command line and the HTTP API share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from folkgraph.data.scored import Scored
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.ranking.explanation import Explanation
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking, Recommendation
    from folkgraph.ranking.trends import Trend, Trends

Document = dict[str, Any]


def rankings_document(
    rankings: Mapping[Kind, Sequence["Scored | Trend"]],
    titles: Mapping[str, str] | None = None,
    explanations: Mapping[Kind, Sequence["Explanation"]] | None = None,
) -> Document:
    """`titles` are those of resources, by name. `explanations` run parallel to the rankings."""
    document = {f"{kind}s": [entry._asdict() for entry in ranking] for kind, ranking in rankings.items()}
    for resource in document.get("resources", []):
        if titles and resource["name"] in titles:
            resource["title"] = titles[resource["name"]]
    for kind, explained in (explanations or {}).items():
        for entry, why in zip(document[f"{kind}s"], explained, strict=True):
            entry["score"] = why.score  # the one that the parts add up to
            entry["explanation"] = {
                "shares": why.shares,
                "neighbours": [neighbour._asdict() for neighbour in why.neighbours],
                "other_neighbours": why.other_neighbours,
                "preference": why.preference,
            }
    return document


def recommendation_document(recommendation: "Recommendation") -> Document:
    explanations = recommendation.explanations
    return {
        **rankings_document({"tag": recommendation}, explanations={"tag": explanations} if explanations else None),
        "error_bound": recommendation.error_bound,
        "approximate": recommendation.approximate,
        "unknown": [unknown._asdict() for unknown in recommendation.unknown],
        "global": recommendation.is_global,
    }


def titled_document(
    data: "Folksonomy",
    rankings: Mapping[Kind, Sequence["Scored | Trend"]],
    explanations: Mapping[Kind, Sequence["Explanation"]] | None = None,
) -> Document:
    """`rankings_document`, with the titles that the data has, also on the neighbours in explanations."""
    titles = _titles_of(data, [entry.name for entry in rankings.get("resource", ())])
    return with_neighbours_titled(data, rankings_document(rankings, titles, explanations), explanations or ())


def with_neighbours_titled(data: "Folksonomy", document: Document, explained: Iterable[Kind]) -> Document:
    entries = (entry for kind in explained for entry in document[f"{kind}s"] if "explanation" in entry)
    resources = [one for entry in entries for one in entry["explanation"]["neighbours"] if one["kind"] == "resource"]
    titles = _titles_of(data, [resource["name"] for resource in resources]) if resources else {}
    for resource in resources:
        if resource["name"] in titles:
            resource["title"] = titles[resource["name"]]
    return document


def _titles_of(data: "Folksonomy", resources: list[str]) -> dict[str, str]:
    from folkgraph.data.vocabulary import Vocabulary

    return Vocabulary(data.users, data.tags, data.resources, data.titles).titles_of(resources)


def topic_document(
    ranker: "Ranker",
    ranking: "Ranking",
    lists: Callable[["Ranking"], Mapping[Kind, Sequence[Scored]]],
    *,
    compare: bool = False,
    explain: bool = False,
) -> Document:
    """`lists` takes the best from a ranking: from this one, and from those that it is compared with."""
    best = lists(ranking)
    names = {kind: [name for name, _ in scored] for kind, scored in best.items()}
    explanations = cast("FolkRank", ranker).explain_all(ranking, names) if explain else None
    document = titled_document(ranker.vocabulary, best, explanations)
    document["error_bound"] = ranking.error_bound
    if compare:
        others = ranker.compare(ranking).items()
        document["compare"] = {name: titled_document(ranker.vocabulary, lists(other)) for name, other in others}
    return document


def trends_document(trends: "Trends", kinds: Sequence[Kind], k: int) -> Document:
    return {
        direction: titled_document(trends.later.vocabulary, {kind: strongest(kind, k) for kind in kinds})
        for direction, strongest in (("rising", trends.rising), ("falling", trends.falling))
    }
