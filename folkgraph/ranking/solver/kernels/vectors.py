"""The solver's passes over the inner nodes. A number that differs by query is one row of a vector or block."""

from folkgraph.compiler import kernel
from folkgraph.ranking.solver.kernels.lanes import Floats, load, store, zero


@kernel
def add_multiple(base: Floats, factor: Floats, into: Floats) -> None:
    """into += factor · base, for a plain vector `base`."""
    scale = load(factor, 0)
    for node in range(len(base)):
        store(into, node, load(into, node) + base[node] * scale)


@kernel
def divide(degrees: Floats, values: Floats) -> None:
    for node in range(len(degrees)):
        store(values, node, 1.0 / degrees[node] * load(values, node))


@kernel
def set_mean(degrees: Floats, mean: Floats, values: Floats) -> None:
    """Shift `values` so that their mean, weighted by degree, is `mean`."""
    total, weight = zero(values), 0.0
    for node in range(len(degrees)):
        total += degrees[node] * load(values, node)
        weight += degrees[node]
    shift = load(mean, 0) - 1.0 / weight * total
    for node in range(len(degrees)):
        store(values, node, load(values, node) + shift)


@kernel
def finish_product(degrees: Floats, direction: Floats, product: Floats, curvature: Floats) -> None:
    """product = direction + product / D, and curvature += Σ D · direction · product."""
    total = zero(product)
    for node in range(len(degrees)):
        along = load(direction, node)
        value = along + 1.0 / degrees[node] * load(product, node)
        store(product, node, value)
        total += degrees[node] * along * value
    store(curvature, 0, load(curvature, 0) + total)


@kernel
def finish_users(degrees: Floats, direction: Floats, product: Floats, curvature: Floats, step: Floats) -> Floats:
    """`finish_product`, and then what the users pass on to their tags."""
    finish_product(degrees, direction, product, curvature)
    return product - step


@kernel
def advance(
    degrees: Floats,
    tags: int,
    user_share: float,
    length: Floats,
    step: Floats,
    product: Floats,
    levels: Floats,
    residual: Floats,
    norms: Floats,
) -> None:
    """Move `length` along `step`, and clear `product`.

    `norms` gets Σ D · residual² and Σ D · |residual|. In the second, a user counts `user_share` times.
    """
    scale = load(length, 0)
    squares, absolutes = zero(levels), zero(levels)
    for node in range(len(degrees)):
        store(levels, node, load(levels, node) + scale * load(step, node))
        left = load(residual, node) - scale * load(product, node)
        store(residual, node, left)
        store(product, node, zero(levels))
        weighted = degrees[node] * left
        squares += weighted * left
        absolutes += (1.0 if node < tags else user_share) * abs(weighted)
    store(norms, 0, squares)
    store(norms, 1, absolutes)


@kernel
def turn(keep: Floats, residual: Floats, step: Floats, user_direction: Floats) -> None:
    """direction = residual + keep · direction, and step = direction. On tags, the two are one array."""
    scale, tags = load(keep, 0), len(step) - len(user_direction)
    for node in range(tags):
        store(step, node, load(residual, node) + scale * load(step, node))
    for user in range(len(user_direction)):
        store(user_direction, user, load(residual, tags + user) + scale * load(user_direction, user))
        store(step, tags + user, load(user_direction, user))
