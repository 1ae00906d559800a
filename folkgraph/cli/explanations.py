"""Explanations as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from folkgraph.cli.output import print_table, visible

if TYPE_CHECKING:
    from folkgraph.ranking import Explanation


def print_explanations(explanations: Sequence["Explanation"]) -> None:
    for explanation in explanations:
        shares = ", ".join(f"{source} {share:+.6f}" for source, share in explanation.shares.items())
        print(f"\n{visible(explanation.name)}: {explanation.score:.6f} ({shares})")
        rest = [("other neighbours", "", explanation.other_neighbours), ("preference", "", explanation.preference)]
        print_table(["from", "name", "score"], [*explanation.neighbours, *rest])
