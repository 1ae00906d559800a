"""The local method's estimate of the best tags, from rounds of forward push."""

from typing import NamedTuple

import numpy as np

from folkgraph.compiler import kernel
from folkgraph.data.names import Ids, Mask
from folkgraph.ranking.solver.kernels import push
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.leaders import find_leaders
from folkgraph.ranking.solver.kernels.push import Frontier, Links
from folkgraph.ranking.solver.kernels.rows import Columns

# For each round: the share of the seeds' weight that a push needs for each entry of a row, and the longest row to pull.
ROUNDS = ((1e-5, 40_000), (2e-6, 100_000))
MOST_ENTRIES = 400_000  # of the adjacency, pushed along for one query
RUNNERS_UP = 7
GONE = -1.0  # the degree of a node that has lost its last edge
SETTLED = 10  # further down a list, gaps are so small that the second round would always follow


class Walk(NamedTuple):
    """What all queries share."""

    links: Links
    first_tag: int
    built_tags: int  # any others are the first nodes past the built rows
    echo: Floats  # by tag: its visits for each arrival
    degree_of_a_kind: float
    damping: float


class Question(NamedTuple):
    seeds: Columns  # nodes of the adjacency
    weights: Floats
    on_tags: float  # the total that the tags get of those weights
    background: Floats  # by tag: its weight for an even preference
    evenly: float
    by_degree: float  # the tags' part of it
    left_out: Ids  # tags
    allowed: Mask  # by tag; empty where all are


@kernel
def best_tags(walk: Walk, frontier: Frontier, question: Question, k: int, depth: float) -> tuple[Ids, Floats, float]:
    """Up to `k` tags with their scores, best first, and the weight that is still pending."""
    damping, seeded, budget, settled = walk.damping, question.weights.sum(), int(MOST_ENTRIES * depth), min(k, SETTLED)
    used = push.receive(frontier, 0, question.seeds, question.weights, 1.0)
    for threshold, longest_pull in ROUNDS:
        used, budget = push.push(walk.links, frontier, used, damping, threshold * seeded / depth, budget)
        tags, guesses, rest, pending, waiting = _guessed(walk, frontier, used, question)
        leaders, guesses = _best(tags, guesses, k + RUNNERS_UP)
        moves = np.zeros(len(leaders))
        for place, tag in enumerate(leaders):
            moves[place] = _move(walk, frontier, tag, rest, pending, waiting, longest_pull)
            guesses[place] += moves[place]
        ids, scores = _best(leaders, guesses, len(leaders))
        if len(ids) <= settled or _is_clear(ids, scores, settled, leaders, moves):
            break
    push.clear(frontier, used)
    return ids[:k], scores[:k], pending


@kernel
def _guessed(walk: Walk, frontier: Frontier, used: int, question: Question) -> tuple[Ids, Floats, float, float, float]:
    """The tags that were reached, and their scores if the `rest` of the tags' weight is spread by degree.

    Then that rest, the weight that is pending anywhere, and the part of it that waits at tags.
    """
    (_, nodes, _, pending, passed), (starts, _, _, degrees) = frontier, walk.links.rows
    echo, background, allowed, left_out = walk.echo, question.background, question.allowed, question.left_out
    first_later, later_tags = len(starts) - 1, len(echo) - walk.built_tags
    slots, count, anywhere = np.empty(used + 1, np.uint32), np.uint32(0), 0.0
    for slot in range(np.uint64(1), np.uint64(used + 1)):
        slots[count] = slot
        built, later = np.uint32(nodes[slot] - walk.first_tag), np.uint32(nodes[slot] - first_later)
        count += np.uint32((built < walk.built_tags) | (later < later_tags))
        anywhere += pending[slot]
    tags, scores, rest, waiting = np.empty(count, np.int32), np.empty(count), question.on_tags, 0.0
    for place in range(count):
        slot, node = slots[place], nodes[slots[place]]
        tags[place] = node - walk.first_tag if node < first_later else node - first_later + walk.built_tags
        scores[place] = (1 - walk.damping) * (passed[slot] + pending[slot] * echo[tags[place]])
        rest -= scores[place]
        waiting += pending[slot]
    for_each_degree = (rest + question.by_degree) / walk.degree_of_a_kind
    for place in range(count):
        tag, degree = tags[place], degrees[nodes[slots[place]]]
        is_out = degree == GONE or (len(allowed) > 0 and not allowed[tag])
        for other in range(len(left_out)):
            is_out |= tag == left_out[other]
        score = scores[place] + question.evenly * background[tag] + for_each_degree * degree
        scores[place] = -np.inf if is_out else score
    return tags, scores, rest, anywhere, waiting


@kernel
def _move(
    walk: Walk, frontier: Frontier, tag: int, rest: float, pending: float, waiting: float, longest_row: int
) -> float:
    """What a tag gains when it pulls its neighbours' pending weight, in place of a share by degree."""
    damping, later = walk.damping, tag - walk.built_tags
    node = walk.first_tag + tag if later < 0 else len(walk.links.rows.starts) - 1 + later
    slot, share = frontier.slot_of[node], walk.links.rows.degrees[node] / walk.degree_of_a_kind
    guess, move = (1 - damping) * frontier.pending[slot] * (walk.echo[tag] - 1) + rest * share, 0.0
    if frontier.lengths[slot] <= longest_row:
        surplus = push.pull(walk.links, frontier, node) - (pending - waiting) / 2 * share
        move = surplus * (1 - damping) * damping * walk.echo[tag]
    return float(min(max(guess + move, 0.0), damping * pending) - guess)


@kernel
def _best(tags: Ids, scores: Floats, count: int) -> tuple[Ids, Floats]:
    tops, ids = np.empty((1, max(count, 1))), np.empty((1, max(count, 1)), np.int32)
    find_leaders(np.ones(len(tags)), scores.reshape((len(tags), 1)), tags, tops, ids)
    while count and ids[0, count - 1] < 0:
        count -= 1
    return ids[0, :count], tops[0, :count]


@kernel
def _is_clear(ids: Ids, scores: Floats, settled: int, leaders: Ids, moves: Floats) -> bool:
    """Whether the gap after the first `settled` tags is wider than the moves of the tags around it."""
    gap = scores[settled - 1] - scores[settled]
    for tag in ids[settled - 1 : settled + 2]:
        for place in range(len(leaders)):
            if leaders[place] == tag and abs(moves[place]) > gap:
                return False
    return True
