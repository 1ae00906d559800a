"""What is alike: related resources, and tags that may mean the same."""

from dataclasses import asdict
from typing import cast

from folkgraph.methods.folkrank import FolkRank
from folkgraph.questions.answers import MergeProposal, MergeProposals, RelatedEntry, RelatedList, Shared
from folkgraph.questions.documents import stored_name
from folkgraph.questions.requests import RelatedTo, about, described, request


@request
class SimilarTo:
    tag: str | None = described(None, "Only the pairs with this tag.")
    k: int = described(20, "How many pairs.")


def related(ranker: FolkRank, asked: RelatedTo) -> RelatedList:
    if asked.resource and not asked.is_draft:
        stored_name(ranker.vocabulary, "resource", asked.resource, "resource")
    found = ranker.related(
        asked.resource, asked.k, title=asked.title, text=asked.text, tags=asked.tag or (), user=asked.user
    )
    entries = []
    for (name, score), reason in zip(found, found.reasons, strict=True):
        entries.append(RelatedEntry(name=name, score=score, reason=str(reason), shared=cast(Shared, asdict(reason))))
        if name in found.titles:
            entries[-1]["title"] = found.titles[name]
    return {
        "resources": entries,
        "unknown": [{"kind": kind, "name": name} for kind, name in found.unknown],
        "global": found.is_global,
    }


def similar_tags(ranker: FolkRank, asked: SimilarTo) -> MergeProposals:
    tag = None if asked.tag is None else stored_name(ranker.vocabulary, "tag", asked.tag, "tag")
    with about("k"):
        pairs = ranker.similar_tags(tag, asked.k)
    return {"pairs": [cast(MergeProposal, asdict(pair)) for pair in pairs]}
