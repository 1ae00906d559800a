"""Comparing recommenders on held-out posts."""

from folkgraph.evaluation.experiment import evaluate
from folkgraph.evaluation.report import Report
from folkgraph.methods.protocol import Recommender

__all__ = ["Recommender", "Report", "evaluate"]
