"""Candidate tags for a post, each with the numbers that the trees decide by.

New columns only ever go at the end, so that the trees of an older model read the first ones as they were trained to.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME
from folkgraph.data.counts import Counts, Floats
from folkgraph.data.names import Mask
from folkgraph.data.posts import Positions
from folkgraph.data.scored import best
from folkgraph.methods.learned import history, wording
from folkgraph.methods.learned.history import History, Sheet, leaders
from folkgraph.methods.learned.wording import WordFeatures
from folkgraph.ranking.queries import ABSENT, Post
from folkgraph.ranking.seeds import text_seeds
from folkgraph.ranking.solver.iteration import Iteration, solve
from folkgraph.ranking.solver.solver import blocks
from folkgraph.ranking.solver.system import Preference
from folkgraph.ranking.tables import Tables
from folkgraph.text import evidence
from folkgraph.text.index import Match
from folkgraph.text.words import Description, described

if TYPE_CHECKING:
    from folkgraph.text.embeddings.embedder import Embedder
    from folkgraph.text.embeddings.encoders import Vectors

Table = NDArray[np.float32]

TOLERANCE = 2e-3  # on one weight: the trees need no more
FROM_GRAPH, FROM_USER, FROM_RESOURCE, FROM_MEANING = 25, 15, 15, 10  # candidates
FASHIONS = np.array([0.2, 0.05, 0.01])  # shares of all assignments, nearest in time to the post
_NO_MATCH = np.empty(0, np.int64), np.empty((0, wording.COLUMNS), np.float32)


class Candidates(NamedTuple):
    tags: Positions  # in rising order
    features: Table
    is_global: bool


class Features:
    """Threads can share one."""

    def __init__(self, tables: Tables, damping: float, embedder: "Embedder | None" = None) -> None:
        self._tables, self._system, self._meaning = tables, tables.solver(damping).serial_system, None
        counts, data, layout = tables.counts, tables.data, self._system.layout
        resources, users, uses = (
            np.bincount(counts.of_resources.tags),
            np.bincount(counts.of_users.tags),
            counts.of_tags,
        )
        self._history, self._fashion = History.of(counts, resources), _Fashion(counts)
        self._tag_nodes, self._degrees = layout.node_of[: layout.tags].astype(np.intp), 2 * uses
        self._usual = layout.by_id("tag", solve(self._system, Preference(evenly=1.0), tolerance=1e-6).weights)
        lengths = np.diff(data.tags.buffers[0])
        self._of_tags = np.column_stack([uses / len(counts.posts), users, uses / users, uses / resources, lengths])
        if embedder:
            from folkgraph.methods.learned.meaning import Meaning

            self._meaning = Meaning(tables, embedder)

    def of(
        self, block: Sequence[Post], k: int = 0, allowed: Mask | None = None, vectors: "Vectors | None" = None
    ) -> list[Candidates]:
        """At least `k` candidates for each post, where so many tags are allowed. `vectors` spare the encoder."""
        descriptions = list(map(self.description, block))
        # A stored resource is its own nearest neighbour, so its tags count even where training saw only new ones.
        matches = [self._tables.matcher.match(each) if each else None for each in descriptions]
        wanted = list(map(self._preferences, block, matches))
        solved = iter([weights for some in blocks(filter(None, chain(*wanted))) for weights in self._solve(some)])
        if self._meaning and vectors is None:
            vectors = self._vectors(block, descriptions)
        found, nothing = [], np.zeros(len(self._degrees))
        for place, (post, match, preferences) in enumerate(zip(block, matches, wanted, strict=True)):
            walks = [next(solved) if each else nothing for each in preferences]
            meaning = None if vectors is None or not self._meaning else self._meaning.evidence(vectors[place])
            found.append(self._candidates(post, match, meaning, walks, k, allowed))
        return found

    def description(self, post: Post) -> Description | None:
        """A known resource brings its own, for whatever the post leaves out."""
        if post.resource == ABSENT:
            return post.description
        (stored,), given = described(self._tables.data, np.array([post.resource])), post.description or Description()
        return Description(given.title or stored.title, given.text or stored.text, stored.name) or None

    def _vectors(self, block: Sequence[Post], descriptions: list[Description | None]) -> "Vectors":
        assert self._meaning
        index = self._meaning.index
        vectors = index.of(np.array([post.resource for post in block]))
        if drafts := [place for place, post in enumerate(block) if post.resource == ABSENT or post.description]:
            vectors[drafts] = index.embedder.of_drafts([descriptions[place] for place in drafts])
        return vectors

    def _preferences(self, post: Post, match: Match | None) -> list[Preference | None]:
        """For the user, the resource and the typed tags. A new resource is known by its description."""
        node, from_text = self._system.layout.node, text_seeds(match)
        total = sum(seed.weight for seed in from_text)
        seeds = (
            {} if post.user == ABSENT else {node("user", post.user): 1.0},
            {node("tag", seed.id): seed.weight / total for seed in from_text}
            if post.resource == ABSENT
            else {node("resource", post.resource): 1.0},
            {node("tag", tag): 1 / len(post.typed) for tag in post.typed},
        )
        return [Preference(some) if some else None for some in seeds]

    def _solve(self, preferences: list[Preference]) -> list[Floats]:
        """Each one's weights on the tags."""
        iteration = Iteration(self._system, preferences)
        iteration.run(lambda: iteration.node_error() <= TOLERANCE, TOLERANCE)
        levels = iteration.levels.take(self._tag_nodes, axis=0).reshape(len(self._degrees), -1)
        return [levels[:, lane] * self._degrees for lane in range(len(preferences))]

    def _times(self, post: Post) -> tuple[int, int]:
        """For the user's habits, and for fashion. Without a time, a stored post or resource brings its own."""
        counts = self._tables.counts
        if counts.data.times is None:
            return NO_TIME, NO_TIME
        if post.time != NO_TIME or post.resource == ABSENT:
            return post.time, post.time
        if post.user != ABSENT:
            first, end = counts.user_starts[post.user : post.user + 2]
            own = first + counts.posts.resources[first:end].searchsorted(np.int32(post.resource))
            if own < end and counts.posts.resources[own] == post.resource:
                return int(counts.posts.times[own]), int(counts.posts.times[own])
        return NO_TIME, int(counts.resource_times[post.resource])

    def _candidates(
        self,
        post: Post,
        match: Match | None,
        meaning: tuple[Positions, Table] | None,
        walks: list[Floats],
        k: int,
        allowed: Mask | None,
    ) -> Candidates:
        now, moment = self._times(post)
        sheet, together = self._history.sheet(post.user, post.resource, now), walks[0] + walks[1] + walks[2]
        text = (
            _NO_MATCH
            if match is None
            else self._tables.kept(WordFeatures, lambda: WordFeatures(self._tables)).evidence(match)
        )
        chosen = self._chosen(sheet, together, len(post.typed))
        chosen[text[0][wording.leading_rows(text[1])]] = True
        if meaning:
            rows = np.zeros(len(meaning[0]), bool)
            for column in np.ascontiguousarray(meaning[1].T, np.float64):
                leaders(column, FROM_MEANING, rows)
            chosen[meaning[0][rows]] = True
        chosen = chosen if allowed is None else chosen & allowed
        if np.count_nonzero(chosen) < (least := max(k, FROM_GRAPH) + len(post.typed)):
            order = together.clip(0) + self._usual / 1e3
            chosen[best(order if allowed is None else np.where(allowed, order, -np.inf), least)] = True
        tags = np.flatnonzero(chosen)
        words, fashion = _rows(text, tags, len(chosen)), self._fashion.of(tags, moment)
        about_text = np.zeros(3) if match is None else np.append(match.similar.cosines, np.zeros(20))[[0, 4, 19]]
        columns = [
            *self._from_graph(sheet, walks, tags),
            words[:, evidence.TITLE_SHARE],
            self._of_tags[tags],
            (fashion[:, 0] + 0.2) / (self._degrees[tags] / 2 + 1),
            np.broadcast_to(sheet.about, (len(tags), history.ABOUT)),
            fashion[:, 1:] / self._fashion.sizes[1:],
            words,
            *_against_the_best(words[:, wording.RANKED]),
            np.broadcast_to(about_text, (len(tags), len(about_text))),
        ]
        if meaning:
            meanings = _rows(meaning, tags, len(chosen))
            columns += [meanings, *_against_the_best(meanings)]
        return Candidates(tags, np.column_stack(columns).astype(np.float32), not together.any())

    def _chosen(self, sheet: Sheet, together: Floats, typed: int) -> Mask:
        """The leaders by the walks, by the user's posts and by the resource's."""
        chosen, rows, values = np.zeros(len(together), bool), np.zeros(len(sheet.values), bool), sheet.values
        leaders(together - self._usual / 2, FROM_GRAPH + typed, chosen)
        leaders(np.add(values[:, history.ORDER_RECENCY], values[:, history.ON_SIMILAR], dtype=float), FROM_USER, rows)
        of_resource = np.add(values[:, history.RESOURCE_RECENCY], values[:, history.RESOURCE_SHARE], dtype=float)
        leaders(of_resource, FROM_RESOURCE, rows)
        return chosen | rows.take(sheet.rows)

    def _from_graph(self, sheet: Sheet, walks: list[Floats], tags: Positions) -> list[NDArray[np.number]]:
        (user, resource, typed), usual = (walk[tags] for walk in walks), self._usual[tags]
        own = sheet.values[sheet.rows[tags]]
        compared = np.column_stack(
            [
                user,
                resource,
                user + resource - 2 * usual,
                user.clip(0) * resource.clip(0) / usual**0.5,
                resource.clip(0) * (own[:, history.ORDER_RECENCY] + 0.02),
                own[:, [history.RECENCY, history.ON_RECENT_SIMILAR, history.RESOURCE_SHARE]],
            ]
        )
        shares, places = _against_the_best(compared)
        return [own, compared[:, :5], shares, places[:, 2:5], user / usual, resource / usual, typed]


def _rows(found: tuple[NDArray[np.integer], Table], wanted: Positions, vocabulary: int) -> Table:
    """The rows of the wanted tags, and zeros for those that the table lacks."""
    (tags, table), rows = found, np.zeros(vocabulary, np.int32)
    rows[tags] = np.arange(1, len(tags) + 1)
    return np.concatenate([np.zeros((1, table.shape[1]), np.float32), table])[rows[wanted]]


def _against_the_best(scores: NDArray[np.floating]) -> tuple[NDArray[np.floating], Positions]:
    """In each column: the share of the highest score, and how many others are ahead."""
    return scores / (scores.max(axis=0, initial=0) + 1e-12), history.places(scores.astype(np.float64))


class _Fashion:
    """How often each tag was given around a moment."""

    def __init__(self, counts: Counts) -> None:
        data = counts.data
        self.sizes = np.ceil(FASHIONS * len(data)).astype(np.int64)
        self._times, self._uses = np.empty(0, np.int64), np.empty(0, np.int64)
        if data.times is not None:
            times = np.where(data.times == NO_TIME, -NO_TIME, data.times)
            self._times = times[order := times.argsort()]
            # Uses of one moment share the last of their places, since nothing says which came first.
            places = self._times.searchsorted(self._times, "right") - 1
            self._uses = np.sort(data.tag_ids[order].astype(np.int64) << 32 | places)

    def of(self, tags: Positions, moment: int) -> Positions:
        """A column for each of `FASHIONS`. With no moment, they are the latest assignments."""
        firsts = (self._times.searchsorted(moment) - self.sizes // 2).clip(0, (len(self._times) - self.sizes).clip(0))
        starts = tags[:, None] << 32 | firsts
        uses: Positions = self._uses.searchsorted(starts + self.sizes) - self._uses.searchsorted(starts)
        return uses
