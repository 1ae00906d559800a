"""Comparing recommenders on held-out posts."""

from folkgraph.evaluation.experiment import evaluate
from folkgraph.evaluation.recommenders import Recommender
from folkgraph.evaluation.report import Report
from folkgraph.evaluation.resources import ResourceRecommender

__all__ = ["Recommender", "Report", "ResourceRecommender", "evaluate"]
