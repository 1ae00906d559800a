"""The bounds that let an exact list stop early, and the shortcuts, against dense algebra."""

import numpy as np
import pytest

from folkgraph import FolkRank
from folkgraph.jobs.snapshots.array_files import ArrayFiles
from folkgraph.ranking.results import Recommendation
from folkgraph.ranking.seeds import Seed, preference_parts, summed
from folkgraph.ranking.solver import exact, shortcuts
from folkgraph.ranking.solver.components import Components
from folkgraph.ranking.solver.iteration import Iteration
from folkgraph.ranking.tables import Tables
from tests.folksonomies import SHAPES, folksonomy, lopsided
from tests.oracle import Oracle
from tests.ranking.test_recommend import VARIANTS, assert_converged_list, names


def archipelago(seed):
    """Components of every size up to a third of the graph, among them many that are alike."""
    sizes = [200, 90, 60, *np.random.default_rng(seed).integers(1, 25, 30), *[1] * 10]
    return [row for island, size in enumerate(sizes) for row in lopsided(seed + island, size, f"i{island}")]


# No two users share a tag, so only the resources' rows show that it is all one component.
LINKED_BY_RESOURCES = [(f"u{i}", f"t{i}", f"r{(i + side) // 2}") for i in range(40) for side in (0, 1)]
GRAPHS = {**SHAPES, "archipelago": archipelago(0), "linked by resources": LINKED_BY_RESOURCES}


def some_posts(rows, count, seed=0):
    """Every other one has its resource from another row, and so most likely from another component."""
    draws = np.random.default_rng(seed).integers(len(rows), size=(count, 2))
    return [(rows[pair[0]][0], rows[pair[place % 2]][2]) for place, pair in enumerate(draws)]


def preference_of(ranker, user, resource):
    seeds = Seed("user", ranker.data.users.find(user)), Seed("resource", ranker.data.resources.find(resource))
    return summed(preference_parts(ranker.tables.edges.layout, seeds, ranker.variant))


@pytest.mark.parametrize("head_start", [False, True])
@pytest.mark.parametrize("damping", [0.3, 0.7, 0.95])
@pytest.mark.parametrize("shape", GRAPHS)
def test_the_bounds_hold_for_every_tag_and_pair_after_every_sweep(shape, damping, head_start):
    rows = GRAPHS[shape]
    ranker, oracle = FolkRank(folksonomy(rows), damping), Oracle(rows, damping)
    solver = ranker.tables.solver(damping)
    system, known = solver.system, shortcuts.Shortcuts(solver.edges, solver.serial_system, solver.tolerance)
    assert (known.echoes <= system.degrees[system.tags]).all()

    def check(user, resource):
        scores = oracle.topic({("user", user): 1, ("resource", resource): 1})
        expected = [scores["tag", name] for name in ranker.data.tags.take(system.layout.tag_ids)]
        preferences = [preference_of(ranker, user, resource)]
        iteration = Iteration(system, preferences, head_start=known.head_start if head_start else None)

        def is_done():
            errors = system.degrees[system.tags] * iteration.tag_levels() - expected
            scale, rounding = iteration.error_by_echo(), iteration.rounding
            assert (abs(errors) <= np.minimum(iteration.node_error(), scale * np.sqrt(known.echoes) + rounding)).all()
            of_pairs = scale * np.sqrt(known.echoes[:, None] + known.echoes) + 2 * rounding
            assert (abs(errors[:, None] - errors) <= of_pairs).all()
            return iteration.node_error() < 1e-10

        iteration.run(is_done, 1e-10)

    for post in some_posts(rows, 4):
        check(*post)


@pytest.mark.parametrize("damping", [0.3, 0.7, 0.95])
@pytest.mark.parametrize("shape", GRAPHS)
def test_no_echo_is_below_what_a_sweep_hands_back(shape, damping):
    ranker, oracle = FolkRank(folksonomy(GRAPHS[shape])), Oracle(GRAPHS[shape])
    tags, users = (np.array([node[0] == kind for node in oracle.nodes]) for kind in ("tag", "user"))
    walk, degrees = damping * oracle.adjacency / oracle.degrees[:, None], oracle.degrees
    steps = np.eye(len(degrees))[:, tags]
    for following in (users, ~(tags | users)):
        steps[following] = walk[following] @ steps
    handed_back = degrees[tags] - np.diag(steps.T @ (np.diag(degrees) - damping * oracle.adjacency) @ steps)
    solver = ranker.tables.solver(damping)
    echoes = shortcuts.Shortcuts(solver.edges, solver.serial_system, solver.tolerance).echoes
    assert (solver.layout.by_id("tag", echoes) >= handed_back - 1e-9).all()


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("seed", "damping"), [(0, 0), (1, 0.7), (2, 0.99)])
def test_many_components_give_the_oracles_lists(seed, damping, variant):
    rows = archipelago(seed)
    ranker, oracle = FolkRank(folksonomy(rows), damping, variant), Oracle(rows, damping)
    posts = [*some_posts(rows, 5, seed), *some_posts(rows[-150:], 6, seed)]
    for (user, resource), bulk in zip(posts, ranker.recommend_many(posts, 12), strict=True):
        single = ranker.recommend(user, resource, 12)
        assert_converged_list(single, oracle.topic({("user", user): 1, ("resource", resource): 1}, variant), 12)
        assert names(bulk) == names(single)
        assert dict(bulk) == pytest.approx(dict(single), abs=1e-10)


def test_a_small_component_takes_no_sweep_over_the_graph_and_keeps_to_the_filters(monkeypatch):
    rows = archipelago(3)
    ranker, (user, tag, resource) = FolkRank(folksonomy(rows)), rows[-30]
    monkeypatch.delattr(exact, "Iteration")
    tags = sorted({name for _, name, _ in rows})
    found = ranker.recommend(user, resource, 9, tags=[tag], among=[tag, *tags[::3]], precise=True)
    scores = Oracle(rows).topic({("user", user): 1, ("resource", resource): 1, ("tag", tag): 1})
    assert_converged_list(found, scores, 9, left_out={tag, *tags} - (set(tags[::3]) - {tag}))
    assert found.error_bound <= 1e-7


def test_a_tolerance_near_rounding_is_met_on_many_components():
    rows = archipelago(4)
    user, _, resource = rows[-30]
    found = FolkRank(folksonomy(rows), tolerance=2e-12).recommend(user, resource, precise=True)
    assert_converged_list(found, Oracle(rows).topic({("user", user): 1, ("resource", resource): 1}), 5)
    assert found.error_bound <= 2e-12


@pytest.mark.parametrize("seed", range(5))
def test_components_are_those_of_the_adjacency(seed):
    rows = [*archipelago(seed), *LINKED_BY_RESOURCES]
    ranker, oracle = FolkRank(folksonomy(rows)), Oracle(rows)
    layout, components = ranker.tables.edges.layout, Components.of(ranker.tables.edges)
    roots = components.root_of[[layout.node(kind, ranker.data.names(kind).find(name)) for kind, name in oracle.nodes]]
    joined = oracle.adjacency + np.eye(len(roots))
    for _ in range(7):
        joined = np.sign(joined @ joined)
    assert np.array_equal(roots[:, None] == roots, joined > 0)


@pytest.mark.parametrize("shape", ["lopsided", "disconnected", "linked by resources"])
def test_components_are_not_kept_where_one_has_most_of_the_graph(shape):
    assert Components.of(FolkRank(folksonomy(GRAPHS[shape])).tables.edges) is None


@pytest.mark.parametrize("shape", GRAPHS)
def test_lists_need_no_shortcuts(shape):
    ranker, oracle = FolkRank(folksonomy(GRAPHS[shape])), Oracle(GRAPHS[shape])
    for user, resource in some_posts(GRAPHS[shape], 4):
        request = exact.Request(preference_of(ranker, user, resource))
        ((ids, scores, bound),) = exact.best_tags(ranker.tables.system(0.7), [request], 5, 1e-6)
        found = Recommendation(tuple(zip(ranker.data.tags.take(ids), scores, strict=True)), bound)
        assert_converged_list(found, oracle.topic({("user", user): 1, ("resource", resource): 1}), 5)


def test_what_many_components_need_comes_from_the_cache_the_next_time(tmp_path, monkeypatch):
    rows = archipelago(5)
    data, posts = folksonomy(rows), some_posts(rows, 9)
    first = FolkRank(Tables(data, cache=ArrayFiles(tmp_path).cached)).recommend_many(posts)
    monkeypatch.setattr(shortcuts.Shortcuts, "_solve_background", lambda *_: pytest.fail("solved again"))
    monkeypatch.setattr("folkgraph.ranking.solver.components._all_components", lambda _: pytest.fail("joined again"))
    assert FolkRank(Tables(data, cache=ArrayFiles(tmp_path).cached)).recommend_many(posts) == first
