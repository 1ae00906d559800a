"""The resources that a user may want next.

The groups that overlap most with the user's resources are read, as many as a fixed budget allows. Five things vote: a
regression on those groups, like-minded people, the user's own tags, sessions, and the words of the user's resources.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from folkgraph.data.names import Ids
from folkgraph.data.posts import Positions
from folkgraph.data.scored import best
from folkgraph.methods.related.groups import GROUPS_READ, MEMBERS_READ, Groups, first_entries, rows_of, summed, unit
from folkgraph.methods.related.reasons import Profile, reasons
from folkgraph.methods.related.results import Found, Reason
from folkgraph.ranking.tables import Tables
from folkgraph.text import vectors
from folkgraph.text.index import Vector
from folkgraph.text.vectors import Weights

REGRESSION, PEOPLE, OWN_TAGS, SESSIONS, WORDS = 6.0, 0.6, 0.6, 1.2, 1.0
RIDGE = 150.0
SESSION = 12  # posts before and after
_ENTRIES_READ, _POSTS_READ, _TERMS_READ, _TERMS_KEPT = 120_000, 10_000, 20_000, 300
_BY_WORDS = 100  # candidates

Votes = tuple[Ids, NDArray[np.floating]]


class OthersPosts(NamedTuple):
    """Those on the user's resources."""

    users: Ids
    places: Positions  # in `Groups.members`
    weights: Weights


def wanted_by(tables: Tables, user: int, k: int) -> tuple[Found, Ids]:
    """Also gives all the user's own resources, which are left out."""
    groups, data = Groups.of(tables), tables.data
    rows = rows_of(data, user)
    own, (tags, uses) = data.resource_ids[rows], np.unique(data.tag_ids[rows], return_counts=True)
    seeds, own_tags = _latest(groups, user, is_timed=data.times is not None), unit(tags, np.sqrt(uses), GROUPS_READ)
    posts = _others_posts(groups, user, seeds)
    subjects = vectors.combined(groups.tags, *seeds, _ENTRIES_READ)
    own_words = tables.matcher.vectors_of(seeds.terms)
    words = unit(*vectors.combined(own_words, own_words.rows(), seeds.weights, _TERMS_READ), _TERMS_KEPT)
    by_words = tables.matcher.similar(words, k + _BY_WORDS + min(len(seeds.terms), _BY_WORDS))
    votes: list[Votes] = [
        _by_groups(groups, _overlapping(groups, posts, subjects), seeds, own_tags),
        (by_words.resources, WORDS * by_words.cosines**2),
        *([] if data.times is None else [_by_sessions(groups, posts)]),
    ]
    resources, scores = _added(votes)
    order = best(np.where((scores > 0) & ~np.isin(resources, own), scores, -np.inf), k)

    def explained() -> list[Reason]:
        tags = unit(*_added([unit(*subjects), own_tags]))
        return reasons(tables, Profile(tags, np.unique(posts.users), words), resources[order], fewest_taggers=1)

    return Found(resources[order], scores[order].astype(np.float64), explained), own


def _latest(groups: Groups, user: int, *, is_timed: bool) -> Vector:
    """The user's resources, newest first. The newest counts twice."""
    resources, weights = groups.members.row(user)
    places = np.arange(min(len(resources), MEMBERS_READ))
    weighted = weights[places] * (1 + is_timed * 3 / (places + 3))
    return Vector(resources[places], (weighted / np.linalg.norm(weighted)).astype(np.float32))


def _added(votes: list[Votes]) -> Votes:
    return summed(np.concatenate([ids for ids, _ in votes]), np.concatenate([weights for _, weights in votes]))


def _others_posts(groups: Groups, user: int, seeds: Vector) -> OthersPosts:
    starts, entries = first_entries(groups.tagger_starts, seeds.terms, GROUPS_READ, _POSTS_READ)
    users, places = groups.taggers[entries], groups.places[entries]
    weights = seeds.weights[: len(starts) - 1].repeat(np.diff(starts)) * groups.members.weights[places]
    return OthersPosts(users[users != user], places[users != user], weights[users != user])


def _overlapping(groups: Groups, posts: OthersPosts, subjects: tuple[Ids, Weights]) -> Ids:
    """The groups that hold one of the user's resources and another, roughly by their cosine with the user."""
    (people, overlaps), (tags, sums) = summed(posts.users, posts.weights), subjects
    found = np.append(people, groups.users + tags)
    likeness = np.append(overlaps, sums) / groups.lengths[found]
    found = found[np.argsort(-likeness, kind="stable")]
    return found[groups.members.starts[found + 1] - groups.members.starts[found] > 1]


def _by_groups(groups: Groups, chosen: Ids, seeds: Vector, own_tags: Vector) -> Votes:
    """The regression is Aᵀ(AAᵀ + λI)⁻¹Ax, where A says which group holds which resource, and x what the user has.

    It is the mix of groups that best rebuilds x, so many groups that say the same thing share one vote.
    """
    (starts, columns, weights), resources = groups.read(chosen, _ENTRIES_READ)
    if not len(chosen := chosen[: len(starts) - 1]):
        return resources, weights
    shape, lengths, wanted = (len(chosen), len(resources)), groups.lengths[chosen], _aligned(seeds, resources)
    weighted = csr_array((weights, columns, starts.astype(np.int32)), shape=shape)
    holds = csr_array((np.ones_like(weights), columns, weighted.indptr), shape=shape)
    held_by = holds.T
    system = LinearOperator((len(chosen),) * 2, lambda mix: holds @ (held_by @ mix) + RIDGE * mix, dtype=np.float32)
    x = wanted * groups.posts_on(resources).astype(np.float32) ** 0.25  # without the discount of popular ones
    mix, _ = cg(system, holds @ (x / np.linalg.norm(x).clip(1e-9)), rtol=0.02, maxiter=20)
    people = (np.asarray(weighted @ wanted) / lengths) ** 2 * (chosen < groups.users)
    tags = _aligned(Vector(groups.users + own_tags.terms, own_tags.weights), chosen)
    return resources, REGRESSION * (held_by @ mix) + weighted.T @ ((PEOPLE * people + OWN_TAGS * tags) / lengths)


def _by_sessions(groups: Groups, posts: OthersPosts) -> Votes:
    """What others tagged just before and after the user's resources, the nearer the more."""
    (starts, members, weights), steps = groups.members, np.r_[-SESSION:0, 1 : SESSION + 1]
    places = posts.places[:, None] + steps
    is_theirs = (places >= starts[posts.users, None]) & (places < starts[posts.users + 1, None])
    votes = posts.weights[:, None] * (SESSIONS * (SESSION + 1 - abs(steps)) / SESSION**2)
    return members[places[is_theirs]], votes[is_theirs] * weights[places[is_theirs]]


def _aligned(vector: Vector, ids: Ids) -> Weights:
    """A vector's weight for each of some ids."""
    order = np.argsort(vector.terms)
    places = order[vector.terms.searchsorted(ids, sorter=order).clip(0, len(order) - 1)]
    return np.where(vector.terms[places] == ids, vector.weights[places], np.float32(0))
