"""An export that is kept up to date from the journal, by reading again only the posts that it names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from folkgraph.data import NO_TIME
from folkgraph.data.changes import Changed, NewPost
from folkgraph.data.texts import fitted
from folkgraph.settings import KINDS, Kind
from folkgraph.store import journal
from folkgraph.store.database import Database
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.journal import Cursor, Pair, Reading, Totals
from folkgraph.store.statements import statement

# Reading a post by name costs about as much as exporting this many. Any store may follow a few.
_EXPORTED_FOR_ONE, _FEW = 150, 1_000
_PAIRS_AT_ONCE = 2_000
_LOOKS = 50


@dataclass(frozen=True)
class Step:
    """What a look at the journal showed."""

    proven: bool = False  # the replica holds every write from before the look
    unexplained: bool = False  # something has committed that the journal does not hold
    behind: bool = False  # it is certain that only an export can bring the replica up to date
    more: bool = False  # the state or the aliases may have changed
    settled: bool = False  # no post had to be read


@dataclass(frozen=True)
class Replica:
    changed: Changed
    base_nodes: NodesByKind  # of the base, each kind in rising order of ids
    details: Details
    cursor: Cursor
    surplus: Totals  # what the store counts and an export leaves out, such as a post with no user
    # By node id, the names that it was seen with since. Neo4j reuses ids, and an unread entry may mean any of them.
    later_nodes: Mapping[Kind, Mapping[int, tuple[str, ...]]] = field(default_factory=lambda: {k: {} for k in KINDS})
    applied: frozenset[int] = frozenset()  # entries that the cursor has yet to see, but whose posts have been read

    @classmethod
    def of(cls, exported: Export, details: Details, start: Reading, *, quiet: bool) -> "Replica":
        """`start` is from before the export. `quiet` says that nothing has committed since."""
        changed, (posts, assignments) = Changed.of(exported.data), start.totals
        surplus = Totals(posts - changed.posts, assignments - len(changed)) if quiet else Totals(0, 0)
        return cls(changed, exported.nodes, details, start.cursor, surplus)

    @property
    def totals(self) -> Totals:
        """What the store counts if it holds this data."""
        return Totals(self.changed.posts + self.surplus.posts, len(self.changed) + self.surplus.assignments)

    def following(self, database: Database, *, thorough: bool = True) -> tuple["Replica", Step]:
        """One look at the journal, with the posts that it names."""
        reading = journal.read(database, self.cursor, self.totals, self.applied, thorough=thorough)
        if not reading.complete or len(reading.pairs) > max(_FEW, self.changed.posts // _EXPORTED_FOR_ONE):
            return self, Step(unexplained=True, behind=True)
        later, pairs = (
            replace(self, cursor=reading.cursor, applied=self.applied.difference(reading.cursor.seen)),
            list(reading.pairs),
        )
        for first in range(0, len(pairs), _PAIRS_AT_ONCE):
            later = later.with_posts(database, (), pairs[first : first + _PAIRS_AT_ONCE])
        behind = not reading.pairs and reading.totals != self.totals
        return later, Step(reading.proven and not behind, reading.unexplained, behind, reading.more, not reading.pairs)

    def caught_up(self, database: Database) -> tuple["Replica", Step]:
        """Look until it is proven to hold every earlier write, or that is out of reach.

        A look proves nothing while a commit is under way. One more follows the proof, to compare the counts.
        """
        replica, proven = self, False
        for _ in range(_LOOKS):
            replica, step = replica.following(database)
            if step.behind or proven or step.unexplained or (step.proven and step.settled):
                break
            proven = step.proven
        settled = step.proven and step.settled
        return replica, replace(step, proven=(proven or step.proven) and not step.behind, settled=settled)

    def with_posts(self, database: Database, names: Iterable[tuple[str, str]], pairs: Sequence[Pair] = ()) -> "Replica":
        """With some posts as they are now. Each is given by the names or the node ids of its user and its resource."""
        named = set(names) | {
            (user, resource)
            for user_id, resource_id in pairs
            for user in self._names("user", user_id)
            for resource in self._names("resource", resource_id)
        }
        query = statement("native/export/read_changed_posts")
        rows = database.read(query, named=list(named), numbered=pairs, noTime=int(NO_TIME))
        posts, captions, nodes = [], {}, {kind: dict(self.later_nodes[kind]) for kind in KINDS}

        def seen(kind: Kind, id_: int | None, name: str) -> None:
            if id_ is not None and name not in (*nodes[kind].get(id_, ()), *self._names_in_base(kind, id_)):
                nodes[kind][id_] = (*nodes[kind].get(id_, ()), name)

        for user, resource, user_id, resource_id, title, text, tags in rows:
            captions[resource] = title or None, (text and fitted(pa.array([text]))[0][0].as_py()) or None
            if user is not None:
                posts.append(
                    NewPost(user, resource, {tag: at if self.details.times else NO_TIME for tag, _, at in tags})
                )
            for tag, tag_id, _ in tags:
                seen("tag", tag_id, tag)
            if tags:
                seen("user", user_id, user)
                seen("resource", resource_id, resource)
        changed = self.changed.with_posts(posts, captions if self.details.descriptions else {})
        return replace(self, changed=changed, later_nodes=nodes)

    def _names(self, kind: Kind, id_: int) -> list[str]:
        return [*self._names_in_base(kind, id_), *self.later_nodes[kind].get(id_, ())]

    def _names_in_base(self, kind: Kind, id_: int) -> list[str]:
        nodes = self.base_nodes[kind]
        positions = nodes.positions[nodes.ids.searchsorted(id_) : nodes.ids.searchsorted(id_ + 1)].tolist()
        return [nodes.names[position] for position in positions if position >= 0]

    @cached_property
    def nodes(self) -> NodesByKind:
        """Of today's names. A name whose node was deleted and made again has both ids."""
        return {kind: self._current_nodes(kind) for kind in KINDS}

    def _current_nodes(self, kind: Kind) -> Nodes:
        earlier, names = self.base_nodes[kind], self.changed.data.names(kind)
        if not (self.changed.size or self.later_nodes[kind]):
            return earlier
        later = sorted((id_, name) for id_, some in self.later_nodes[kind].items() for name in some)
        ids, found = np.array([id_ for id_, _ in later], np.int64), names.find_all([name for _, name in later])
        positions = np.append(self.changed.numbering(kind).of_earlier, np.int32(-1)).take(earlier.positions)
        # A node that had no assignment stays listed, so that it loses its scores. Its id may be another's by now.
        kept = (positions >= 0) | ((earlier.positions < 0) & ~np.isin(earlier.ids, ids))
        places, ids, found = earlier.ids[kept].searchsorted(ids[found >= 0]), ids[found >= 0], found[found >= 0]
        return Nodes(
            names, np.insert(earlier.ids[kept], places, ids), np.insert(positions[kept], places, found), earlier.labels
        )

    def compacted(self) -> "Replica":
        """The same, with its changes as part of the base."""
        return Replica(Changed.of(self.changed.data), self.nodes, self.details, self.cursor, self.surplus)
