"""A set of tag assignments, as names and integer arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data.names import Ids, Names, normalise
from folkgraph.settings import Kind

NO_TIME = np.iinfo(np.int64).max  # the latest possible, so that "keep the earliest" is a plain minimum


@dataclass(frozen=True, eq=False)
class Folksonomy:
    """Distinct assignments, sorted by user, resource and tag, so that a post is a run of rows.

    Every name has at least one assignment. Equal sets of assignments therefore give equal arrays.
    """

    users: Names
    tags: Names
    resources: Names
    user_ids: Ids
    tag_ids: Ids
    resource_ids: Ids
    times: NDArray[np.int64] | None = None  # microseconds since 1970 UTC for each assignment, or NO_TIME
    titles: pa.LargeStringArray | None = None  # one for each resource, or null
    keep_case: bool = False

    @classmethod
    def from_columns(cls, *, users: Any, tags: Any, resources: Any, keep_case: bool = False) -> "Folksonomy":
        columns: dict[Kind, Any] = {"user": users, "tag": tags, "resource": resources}
        encoded = [
            Names.encode(pa.array([normalise(str(name), kind, keep_case=keep_case) for name in column], pa.string()))
            for kind, column in columns.items()
        ]
        (user_names, user_ids), (tag_names, tag_ids), (resource_names, resource_ids) = encoded
        user_ids, resource_ids, tag_ids = np.unique([user_ids, resource_ids, tag_ids], axis=1).copy()
        return cls(user_names, tag_names, resource_names, user_ids, tag_ids, resource_ids, keep_case=keep_case)

    def __len__(self) -> int:
        return len(self.user_ids)

    def names(self, kind: Kind) -> Names:
        return {"user": self.users, "tag": self.tags, "resource": self.resources}[kind]

    def ids(self, kind: Kind) -> Ids:
        """Each assignment's user, tag or resource."""
        return {"user": self.user_ids, "tag": self.tag_ids, "resource": self.resource_ids}[kind]

    def find(self, kind: Kind, name: str) -> int | None:
        """The id of a name as a user would type it."""
        return self.names(kind).find(normalise(name, kind, keep_case=self.keep_case))

    @cached_property
    def post_starts(self) -> NDArray[np.int64]:
        """Post i is the rows from `post_starts[i]` up to `post_starts[i + 1]`."""
        starts = np.ones(len(self) + 1, bool)
        starts[1:-1] = (self.user_ids[1:] != self.user_ids[:-1]) | (self.resource_ids[1:] != self.resource_ids[:-1])
        return np.flatnonzero(starts)
