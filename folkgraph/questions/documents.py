"""The library's results as the parts of answers, with the titles of resources."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from folkgraph.errors import UnknownNameError
from folkgraph.questions.answers import Entry, Lists, Neighbour, Node, Parts, Similar
from folkgraph.questions.requests import UnknownFieldError
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.data.scored import Scored
    from folkgraph.data.vocabulary import Vocabulary
    from folkgraph.ranking.explanation import Explanation
    from folkgraph.ranking.trends import Trend

Titled = TypeVar("Titled", Entry, Node, Neighbour, Similar)
Rows = Mapping[Kind, Sequence["Scored | Trend"]]


def rankings_document(rankings: Rows, titles: Mapping[str, str] | None = None) -> Lists:
    """`titles` are those of resources, by name."""
    lists = {f"{kind}s": [cast(Entry, row._asdict()) for row in rows] for kind, rows in rankings.items()}
    _add_titles(lists.get("resources", []), titles or {})
    return cast(Lists, lists)


def titled_lists(vocabulary: "Vocabulary", rankings: Rows) -> Lists:
    return rankings_document(rankings, vocabulary.titles_of([row.name for row in rankings.get("resource", ())]))


def entries_of(lists: Lists, kind: Kind) -> list[Entry]:
    return lists["users"] if kind == "user" else lists["tags"] if kind == "tag" else lists["resources"]


def nodes(vocabulary: "Vocabulary", named: Sequence[tuple[Kind, str]]) -> list[Node]:
    return _titled(vocabulary, [Node(kind=kind, name=name) for kind, name in named])


def add_explanations(vocabulary: "Vocabulary", entries: list[Entry], explanations: Sequence["Explanation"]) -> None:
    for entry, why in zip(entries, explanations, strict=True):
        neighbours = [Neighbour(kind=kind, name=name, score=score) for kind, name, score in why.neighbours]
        parts = Parts(
            shares=why.shares,
            neighbours=_titled(vocabulary, neighbours),
            other_neighbours=why.other_neighbours,
            preference=why.preference,
        )
        if reason := why.text:
            similar = [Similar(name=name, score=score) for name, score in reason.similar]
            parts["text"] = {
                "mentioned_in": list(reason.mentioned_in),
                "words": list(reason.words),
                "host": reason.host,
                "similar": _titled(vocabulary, similar),
            }
        entry["score"], entry["explanation"] = why.score, parts  # the score that the parts add up to


def stored_name(vocabulary: "Vocabulary", kind: Kind, name: str, field: str) -> str:
    """The name as the data spells it. If there is none, the error holds the nearest."""
    try:
        return vocabulary.names(kind)[vocabulary.require(kind, name)]
    except UnknownNameError as error:
        refusal = UnknownFieldError(field, str(error))
    refusal.unknown = Node(kind=kind, name=name)
    refusal.nearest = nodes(vocabulary, [(kind, near) for near in vocabulary.nearest(kind, name)])
    raise refusal


def _titled(vocabulary: "Vocabulary", some: list[Titled]) -> list[Titled]:
    """What states no kind is a resource."""
    if resources := [one for one in some if one.get("kind", "resource") == "resource"]:
        _add_titles(resources, vocabulary.titles_of([one["name"] for one in resources]))
    return some


def _add_titles(resources: list[Titled], titles: Mapping[str, str]) -> None:
    for resource in resources:
        if resource["name"] in titles:
            resource["title"] = titles[resource["name"]]
