"""The figures of docs/reproduction.md."""

import pytest

from folkgraph import read
from folkgraph.evaluation import evaluate

# F1@5 on Last.fm and ML-10M from independent implementations, and how near ours must be. Counts depend on ties.
EXPECTED = {
    "folkrank": (0.254, 0.160, 0.002),
    "folkrank-per-kind": (0.266, 0.153, 0.002),
    "adapted-pagerank": (0.206, 0.151, 0.002),
    "popular": (0.082, 0.008, 0.005),
    "popular-user": (0.181, 0.075, 0.005),
    "popular-resource": (0.210, 0.133, 0.005),
    "mix": (0.260, 0.155, 0.005),
    "bll": (0.270, 0.158, 0.005),
}


@pytest.mark.parametrize(
    ("column", "name", "least"), [(0, "lastfm", 0.315), pytest.param(1, "ml-10m", 0.187, marks=pytest.mark.slow)]
)
def test_the_given_splits(real_data, column, name, least):
    report = evaluate(read(real_data / name), [*EXPECTED, "learned"], held_out=real_data / name / "held-out.jsonl")
    for method, row in EXPECTED.items():
        assert report.methods[method]["f1@5"] == pytest.approx(row[column], abs=row[2]), method
    assert report.methods["learned"]["f1@5"] >= least
    assert report.notes == []
