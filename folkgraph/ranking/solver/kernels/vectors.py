"""The solver's passes over the inner nodes. A number that differs by query is one row of a vector or block."""

from folkgraph.compiler import kernel
from folkgraph.ranking.solver.kernels.lanes import Floats, add_up, load, shortened, store, zero

# The rows of an iteration's `numbers`. GOING is 1 for a query that is not yet proven, and else 0.
GOING, KEEP, CURVATURE, SQUARES, ABSOLUTES = NUMBERS = range(5)
_TINY = 1e-300  # so that an empty lane's 0 / 0 is 0


@kernel
def add_multiple(base: Floats, factor: Floats, into: Floats) -> None:
    """into += factor · base, for a plain vector `base`."""
    scale = load(factor, 0)
    for node in range(len(base)):
        store(into, node, load(into, node) + base[node] * scale)


@kernel
def set_means(degrees: Floats, mean: Floats, levels: Floats, residual: Floats) -> None:
    """Shift `levels` so that their mean, weighted by degree, is `mean`, and `residual` so that its mean is 0."""
    of_levels, of_residual, weight = zero(levels), zero(levels), 0.0
    for node in range(len(degrees)):
        of_levels += degrees[node] * load(levels, node)
        of_residual += degrees[node] * load(residual, node)
        weight += degrees[node]
    rise, fall = load(mean, 0) - 1.0 / weight * of_levels, 1.0 / weight * of_residual
    for node in range(len(degrees)):
        store(levels, node, load(levels, node) + rise)
        store(residual, node, load(residual, node) - fall)


@kernel
def turn(residual: Floats, step: Floats, user_direction: Floats, numbers: Floats) -> None:
    """direction = residual + KEEP · direction, and step = direction. On tags, the two are one array."""
    keep, tags = load(numbers, KEEP), len(step) - len(user_direction)
    for node in range(tags):
        store(step, node, load(residual, node) + keep * load(step, node))
    for user in range(len(user_direction)):
        along = load(residual, tags + user) + keep * load(user_direction, user)
        store(user_direction, user, along)
        store(step, tags + user, along)


@kernel
def finish_product(degrees: Floats, direction: Floats, product: Floats, numbers: Floats) -> None:
    """product = direction + product / D, and CURVATURE += Σ D · direction · product."""
    total = zero(product)
    for node in range(len(degrees)):
        along = load(direction, node)
        value = along + 1.0 / degrees[node] * load(product, node)
        store(product, node, value)
        total = add_up(total, degrees[node] * along * value)
    store(numbers, CURVATURE, load(numbers, CURVATURE) + total)


@kernel
def advance(
    degrees: Floats,
    tags: int,
    user_share: float,
    step: Floats,
    product: Floats,
    levels: Floats,
    residual: Floats,
    numbers: Floats,
) -> None:
    """Move along `step` as far as is best, if GOING, and clear `product` and CURVATURE.

    SQUARES gets Σ D · residual², and ABSOLUTES gets Σ D · |residual|, where a user counts `user_share` times.
    """
    going, before = load(numbers, GOING), load(numbers, SQUARES)
    # Any length keeps the residual true. A short one has the same bits for a query alone as in a block.
    length = shortened(going * before / (_TINY + load(numbers, CURVATURE)))
    squares, absolutes = zero(levels), zero(levels)
    for node in range(len(degrees)):
        store(levels, node, load(levels, node) + length * load(step, node))
        left = load(residual, node) - length * load(product, node)
        store(residual, node, left)
        store(product, node, zero(levels))
        weighted = degrees[node] * left
        squares = add_up(squares, weighted * left)
        absolutes = add_up(absolutes, (1.0 if node < tags else user_share) * abs(weighted))
    store(numbers, KEEP, shortened(going * squares / (_TINY + before)))
    store(numbers, CURVATURE, zero(levels))
    store(numbers, SQUARES, squares)
    store(numbers, ABSOLUTES, absolutes)
