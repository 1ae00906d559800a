"""Training the method `learned`, and any method over a ranker's data."""

from typing import TYPE_CHECKING

from folkgraph.engine.models import ModelPlace
from folkgraph.errors import InputError
from folkgraph.methods.names import LEARNED
from folkgraph.progress import Progress, silent

if TYPE_CHECKING:
    from folkgraph.methods.model_file import TrainReport
    from folkgraph.methods.protocol import Method
    from folkgraph.ranking import FolkRank


def recommender_for(method: str, ranker: "FolkRank", model: ModelPlace | None = None) -> "Method":
    """It shares the ranker's graph, and keeps the counts that it makes, so keep it for as long as the ranker."""
    if method == LEARNED:
        from folkgraph.methods.learned import Learned

        if model is None:
            raise InputError("The method `learned` has no model yet. Make one with `folkgraph train --model PATH`.")
        return Learned(model.load()).use(ranker)
    from folkgraph.methods.catalogue import method_called

    return method_called(method, titles=True).use(ranker)


def train_on(ranker: "FolkRank", place: ModelPlace, *, seed: int = 0, progress: Progress = silent) -> "TrainReport":
    from folkgraph.methods.boosting import fit_model
    from folkgraph.methods.model_file import save_model

    place.check_replaceable()
    model = fit_model(ranker, seed=seed, progress=progress)
    save_model(model, place.path)
    return model.report
