"""The task `resources`: finding the resources of each user's hidden posts."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.posts import Posts
from folkgraph.data.scored import Scored
from folkgraph.data.splits import HeldOut
from folkgraph.methods.related.groups import rows_of


@runtime_checkable
class ResourceRecommender(Protocol):
    """A `FolkRank` is one. It may also have a `name`."""

    def fit(self, data: Folksonomy) -> object:
        """Learn from the training posts, and forget any earlier ones."""

    def related(self, *, user: str, k: int) -> Iterable[str | Scored]:
        """Up to `k` resources that are new to the user, best first. The user may be new."""


class Popular:
    """The resources with the most posts, less the user's own."""

    name = "popular"

    def fit(self, data: Folksonomy) -> None:
        self._data, self._order = data, np.argsort(-np.bincount(Posts(data).resources), kind="stable")

    def related(self, *, user: str, k: int) -> list[str]:
        data, id_ = self._data, self._data.users.find(user)
        own = data.resource_ids[slice(0) if id_ is None else rows_of(data, id_)]
        leaders = self._order[: k + len(own)]
        return data.resources.take(leaders[~np.isin(leaders, own)][:k])


def hidden_by_user(split: HeldOut) -> dict[str, list[str]]:
    hidden: dict[str, list[str]] = {}
    for user, resource in zip(split.users, split.resources, strict=True):
        hidden.setdefault(user, []).append(resource)
    return hidden
