"""A linear model from terms to tags. It has a weight only where the index keeps P(tag | term), so it stays small."""

import numpy as np

from folkgraph.compiler import kernel
from folkgraph.data.names import Ids
from folkgraph.text.index import TextIndex
from folkgraph.text.vectors import Sparse, Weights

STEPS = 80_000  # resources that it learns from, counting repeats: it bounds the cost
MOST_PASSES = 3
RATE = 0.35


def fitted(index: TextIndex, oldest_first: Ids) -> Sparse:
    """By term, the tags' weights. Least squares by gradient descent, with the newest resources last."""
    model = index.of_terms._replace(weights=np.zeros_like(index.of_terms.weights))
    passes = min(max(STEPS // len(oldest_first), 1), MOST_PASSES)
    for done in range(passes):
        _descend(model, index.vectors, index.tags_of, index.overall, oldest_first[-STEPS:], RATE / (1 + done))
    return model


@kernel
def _descend(model: Sparse, vectors: Sparse, tags_of: Sparse, overall: Weights, resources: Ids, rate: float) -> None:
    """The model predicts how far a tag is from its overall share. A prediction below 0 for an absent tag is right."""
    starts, tags, weights = model
    errors, seen_in = np.zeros(len(overall), np.float32), np.full(len(overall), -1, np.int32)
    for resource in resources:
        terms = range(vectors.starts[resource], vectors.starts[resource + 1])
        for entry in terms:
            term = vectors.columns[entry]
            for own in range(starts[term], starts[term + 1]):
                tag = np.uint32(tags[own])
                so_far = errors[tag] if seen_in[tag] == resource else overall[tag]
                errors[tag], seen_in[tag] = so_far + vectors.weights[entry] * weights[own], resource
        for entry in range(tags_of.starts[resource], tags_of.starts[resource + 1]):
            tag = np.uint32(tags_of.columns[entry])
            errors[tag], seen_in[tag] = errors[tag] - tags_of.weights[entry], -1
        for entry in terms:
            term, step = vectors.columns[entry], np.float32(rate) * vectors.weights[entry]
            for own in range(starts[term], starts[term + 1]):
                tag = np.uint32(tags[own])
                weights[own] -= step * (max(errors[tag], np.float32(0)) if seen_in[tag] == resource else errors[tag])
