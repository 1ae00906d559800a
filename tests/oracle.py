"""Adapted PageRank and FolkRank from raw triples by dense algebra. It shares no code with the product."""

import numpy as np

KINDS = ("user", "tag", "resource")


class Oracle:
    """Scores are dicts from (kind, name); seeds are dicts from (kind, name) to a weight."""

    def __init__(self, triples, damping=0.7):
        """`triples` are (user, tag, resource), already normalised."""
        triples = {tuple(zip(KINDS, triple, strict=True)) for triple in triples}
        self.nodes = sorted({node for triple in triples for node in triple})
        self.damping = damping
        index = {node: position for position, node in enumerate(self.nodes)}
        self.adjacency = np.zeros((len(index), len(index)))
        for triple in triples:
            for one in triple:
                for other in triple:
                    self.adjacency[index[one], index[other]] += one != other
        self.degrees = self.adjacency.sum(axis=0)

    def solve(self, preference):
        system = np.eye(len(self.nodes)) - self.damping * self.adjacency / self.degrees
        preference = np.array(preference, float)
        return np.linalg.solve(system, (1 - self.damping) * preference / preference.sum())

    def rank(self):
        return dict(zip(self.nodes, self.solve([1] * len(self.nodes)), strict=True))

    def topic(self, seeds, variant="paper"):
        kinds = [kind for kind, _ in self.nodes]
        seeded = [kind for kind, _ in seeds]
        if variant == "per-kind":
            terms = [
                self.solve([seeds.get(node, 0) * (node[0] == kind) for node in self.nodes])
                - self.solve([other == kind for other in kinds])
                for kind in set(seeded)
            ]
            return dict(zip(self.nodes, np.mean(terms, axis=0), strict=True))
        boost = {node: weight * kinds.count(node[0]) / seeded.count(node[0]) for node, weight in seeds.items()}
        baseline = {
            "paper": self.solve([1] * len(self.nodes)),
            "degree": self.degrees / self.degrees.sum(),
            "adapted-pagerank": 0,
        }[variant]
        scores = self.solve([1 + boost.get(node, 0) for node in self.nodes]) - baseline
        return dict(zip(self.nodes, scores, strict=True))


def distance(ranking, expected):
    """The L1 distance between one of the product's rankings and the oracle's scores, over the same nodes."""
    scores = {
        (kind, name): score
        for kind in KINDS
        for name, score in zip(ranking.names(kind), ranking.scores(kind), strict=True)
    }
    assert scores.keys() == expected.keys()
    return sum(abs(scores[node] - expected[node]) for node in expected)
