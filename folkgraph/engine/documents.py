"""Results as the JSON that the command line and the HTTP API share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from folkgraph.data.scored import Scored
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.ranking import Explanation, Recommendation
    from folkgraph.ranking.trends import Trend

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
