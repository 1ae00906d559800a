"""Training the method `learned`, and any method over a ranker's data."""

from pathlib import Path
from typing import TYPE_CHECKING

from folkgraph.methods.names import LEARNED
from folkgraph.progress import Progress, silent
from folkgraph.settings import home

if TYPE_CHECKING:
    from folkgraph.methods.model_file import Model, TrainReport
    from folkgraph.methods.protocol import Method
    from folkgraph.ranking import FolkRank


def model_path() -> Path:
    return home() / "models" / "learned.json"


def saved_model() -> "Model":
    from folkgraph.methods.model_file import load_model

    return load_model(model_path())


def recommender_for(method: str, ranker: "FolkRank") -> "Method":
    """It shares the ranker's graph, and keeps the counts that it makes, so keep it for as long as the ranker."""
    if method == LEARNED:
        from folkgraph.methods.learned import Learned

        return Learned(saved_model()).use(ranker)
    from folkgraph.methods.catalogue import method_called

    return method_called(method, titles=True).use(ranker)


def train_on(ranker: "FolkRank", *, seed: int = 0, progress: Progress = silent) -> "TrainReport":
    from folkgraph.methods.boosting import fit_model
    from folkgraph.methods.model_file import save_model

    model = fit_model(ranker, seed=seed, progress=progress)
    save_model(model, model_path())
    return model.report
