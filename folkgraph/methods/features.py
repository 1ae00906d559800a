"""Candidate tags for a post, each with the numbers that the trees decide by."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME
from folkgraph.data.posts import Positions
from folkgraph.data.scored import best
from folkgraph.methods import evidence
from folkgraph.methods.counts import Counts, Floats
from folkgraph.methods.evidence import History, Sheet, leaders
from folkgraph.methods.protocol import ABSENT, Asked
from folkgraph.ranking import FolkRank
from folkgraph.ranking.bulk import blocks
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.solver import Iteration

TOLERANCE = 2e-3  # on one weight: the trees need no more
FROM_GRAPH, FROM_USER, FROM_RESOURCE = 25, 15, 15  # candidates
TITLE_WORDS, PHRASE_WORDS = 30, 3


class Candidates(NamedTuple):
    tags: Positions  # in rising order
    features: NDArray[np.float32]
    is_global: bool


class Features:
    """Threads can share one."""

    def __init__(self, ranker: FolkRank) -> None:
        self.ranker, counts, data = ranker, Counts(ranker.data), ranker.data
        posts, layout = counts.posts, ranker.model.layout
        spread = np.bincount(counts.of_resources.tags)
        self.history = History(
            data.tag_ids,
            np.empty(0, np.int64) if data.times is None else data.times,
            posts.starts,
            posts.users,
            posts.resources,
            posts.sortable_times,
            counts.user_starts,
            np.lexsort((posts.sortable_times, posts.users)),
            counts.resource_starts,
            counts.by_resource,
            counts.of_users,
            counts.of_resources,
            np.log1p(len(data.resources) / spread),
        )
        self.tag_nodes, self.degrees = layout.node_of[: layout.tags].astype(np.intp), 2 * counts.of_tags
        self.global_weights = ranker.rank().scores("tag")
        users, uses = np.bincount(counts.of_users.tags), counts.of_tags
        lengths = np.diff(data.tags.buffers[0])
        self.of_tags = np.column_stack([uses / len(posts), users, uses / users, uses / spread, lengths, _trend(counts)])

    def of(self, block: Sequence[Asked], k: int = 0) -> list[Candidates]:
        """At least `k` candidates for each query, where there are so many tags."""
        titled = [self._title_tags(asked) for asked in block]
        wanted = [self._preferences(*pair) for pair in zip(block, titled, strict=True)]
        solved = iter([weights for some in blocks(filter(None, chain(*wanted))) for weights in self._solve(some)])
        nothing = np.zeros(len(self.degrees))
        return [
            self._candidates(asked, in_title, [next(solved) if each else nothing for each in preferences], k)
            for asked, in_title, preferences in zip(block, titled, wanted, strict=True)
        ]

    def _title_tags(self, asked: Asked) -> dict[int, float]:
        """The tags that are phrases of the title, each with its share of the title's words."""
        title, titles = asked.title, self.ranker.data.titles
        if not title and titles is not None and asked.resource != ABSENT:
            title = titles[asked.resource].as_py()
        words = re.findall(r"\w+(?:['.-]\w+)*[+#]*", title or "")[:TITLE_WORDS]
        phrases = {
            " ".join(words[first : first + length]): length / len(words)
            for length in {*range(1, PHRASE_WORDS + 1), len(words) or 1}
            for first in range(len(words) - length + 1)
        }
        found = ((self.ranker.resolver.find("tag", phrase), share) for phrase, share in phrases.items())
        return {tag: share for tag, share in found if tag is not None}

    def _preferences(self, asked: Asked, in_title: dict[int, float]) -> list[Preference | None]:
        """For the user, the resource and the typed tags. A new resource is known by its title."""
        node = self.ranker.model.layout.node
        resource = [node("tag", tag) for tag in in_title] if asked.resource == ABSENT else []
        groups = (
            [] if asked.user == ABSENT else [node("user", asked.user)],
            resource if asked.resource == ABSENT else [node("resource", asked.resource)],
            [node("tag", tag) for tag in asked.typed],
        )
        return [Preference(dict.fromkeys(nodes, 1 / len(nodes))) if nodes else None for nodes in groups]

    def _solve(self, preferences: list[Preference]) -> list[Floats]:
        """Each one's weights on the tags."""
        iteration = Iteration(self.ranker.model.serial_system, preferences)
        iteration.run(lambda: iteration.node_error() <= TOLERANCE, TOLERANCE)
        levels = iteration.levels.take(self.tag_nodes, axis=0).reshape(len(self.degrees), -1)
        return [levels[:, lane] * self.degrees for lane in range(len(preferences))]

    def _sheet(self, asked: Asked) -> Sheet:
        history, rows = self.history, 1
        for table, owner in ((history.of_users, asked.user), (history.of_resources, asked.resource)):
            rows += 0 if owner == ABSENT else int(table.starts[owner + 1] - table.starts[owner])
        values, about = np.zeros((rows, evidence.COLUMNS), np.float32), np.zeros(evidence.ABOUT, np.float32)
        sheet = Sheet(np.zeros(len(self.degrees), np.int32), np.zeros(1, np.int64), values, about)
        now = asked.time if len(history.times) else NO_TIME
        if asked.resource != ABSENT:
            evidence.from_resource(history, asked.user, asked.resource, now, sheet)
        if asked.user != ABSENT:
            evidence.from_user(history, asked.user, asked.resource, now, sheet)
        return sheet

    def _candidates(self, asked: Asked, in_title: dict[int, float], walks: list[Floats], k: int) -> Candidates:
        sheet, (of_user, of_resource, of_typed) = self._sheet(asked), walks
        together = of_user + of_resource + of_typed
        chosen = np.zeros(len(together), bool)
        leaders(together - self.global_weights / 2, FROM_GRAPH + len(asked.typed), chosen)
        rows, values = np.zeros(len(sheet.values), bool), sheet.values.astype(np.float64)
        leaders(values[:, evidence.ORDER_RECENCY] + values[:, evidence.ON_SIMILAR], FROM_USER, rows)
        leaders(values[:, evidence.RESOURCE_RECENCY] + values[:, evidence.RESOURCE_SHARE], FROM_RESOURCE, rows)
        chosen |= rows.take(sheet.rows)
        chosen[list(in_title)] = True
        if np.count_nonzero(chosen) < max(k, FROM_GRAPH) + len(asked.typed):
            chosen[best(together.clip(0) + self.global_weights / 1e3, max(k, FROM_GRAPH) + len(asked.typed))] = True
        tags = np.flatnonzero(chosen)

        own, title = sheet.values[sheet.rows[tags]], np.zeros(len(tags))
        title[tags.searchsorted(list(in_title))] = list(in_title.values())
        user, resource, typed, usual = of_user[tags], of_resource[tags], of_typed[tags], self.global_weights[tags]
        compared = np.column_stack(
            [
                user,
                resource,
                user + resource - 2 * usual,
                user.clip(0) * resource.clip(0) / usual**0.5,
                resource.clip(0) * (own[:, evidence.ORDER_RECENCY] + 0.02),
                own[:, [evidence.RECENCY, evidence.ON_RECENT_SIMILAR, evidence.RESOURCE_SHARE]],
            ]
        )
        features = np.column_stack(
            [
                own,
                compared[:, :5],
                compared / (compared.max(axis=0).clip(0) + 1e-12),
                _places(compared[:, 2:5]),
                user / usual,
                resource / usual,
                typed,
                title,
                self.of_tags[tags],
                np.broadcast_to(sheet.about, (len(tags), evidence.ABOUT)),
            ]
        )
        return Candidates(tags, features.astype(np.float32), not together.any())


def _places(scores: Floats) -> Positions:
    """How many others are ahead, in each column."""
    return np.column_stack([np.sort(-column).searchsorted(-column) for column in scores.T])


def _trend(counts: Counts) -> Floats:
    """The share of each tag's uses that are among the newest fifth of all assignments."""
    times = counts.data.times
    if times is None:
        return np.zeros(len(counts.of_tags))
    times = np.where(times == NO_TIME, -NO_TIME, times)
    recent = times >= np.partition(times, len(times) * 4 // 5)[len(times) * 4 // 5]
    return (np.bincount(counts.data.tag_ids, recent) + 0.2) / (counts.of_tags + 1)
