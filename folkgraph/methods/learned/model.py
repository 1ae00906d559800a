"""The learned model and its file: JSON around LightGBM's text. It holds no name and no word, and runs no code."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from folkgraph.atomic_files import replacing
from folkgraph.errors import FolkGraphError, InputError, MissingExtraError

if TYPE_CHECKING:
    from lightgbm import Booster

# Version 1 has fewer features, no calibration and no encoder.
FORMAT_VERSION = 2
STEPS = 100
ENOUGH_TO_TELL = 30  # validation posts
_REMEDY = "Make a new one with `folkgraph train`."


@dataclass(frozen=True)
class TrainReport:
    """F1@5 of the model and of FolkRank, on posts that training held back."""

    training_posts: int
    validation_posts: int
    f1: float  # F1@5 on the validation posts
    folkrank_f1: float
    seconds: float

    @property
    def beats_folkrank(self) -> bool:
        return self.validation_posts >= ENOUGH_TO_TELL and self.f1 > self.folkrank_f1

    @property
    def warning(self) -> str | None:
        if not self.training_posts:
            return "The data is too small to train `learned` and beat FolkRank, so it gives FolkRank's lists."
        if self.beats_folkrank:
            return None
        if self.f1 > self.folkrank_f1:
            return (
                "The data is too small to show that `learned` beats FolkRank: that takes "
                f"{ENOUGH_TO_TELL} validation posts, and it has {self.validation_posts}."
            )
        return (
            f"`learned` does not beat FolkRank on {self.validation_posts:,} validation posts (F1@5 of {self.f1:.3f} "
            f"against {self.folkrank_f1:.3f}). The data may be too small: use `folkrank` until there is more."
        )


@dataclass(frozen=True, repr=False)
class Model:
    trees: str | None  # None where there was too little to learn from
    damping: float  # of the solves behind its features
    report: TrainReport
    calibration: tuple[float, float] = (1.0, 0.0)  # from the trees' sum to log-odds: a slope and an offset
    encoder: tuple[str, list[float]] | None = None  # its name and its signature
    # On the validation posts, for each least score from 0 up in steps of 1 / `STEPS`: the tags of their top fives that
    # reach it, and the right ones among those. Then all the tags that those posts have.
    trial: tuple[list[int], list[int], int] | None = None

    def precision_at(self, min_score: float) -> tuple[float, float, int] | None:
        """The precision and recall to expect from that least score, and how many tags they were measured on."""
        if self.trial is None:
            return None
        listed, right = (counts[min(max(round(min_score * STEPS), 0), STEPS)] for counts in self.trial[:2])
        return (right / listed, right / self.trial[2], listed) if listed else None

    @cached_property
    def booster(self) -> "Booster":
        booster: Booster = require_lightgbm().Booster(model_str=self.trees)
        return booster


def probabilities(sums: NDArray[np.float64], calibration: tuple[float, float]) -> NDArray[np.float64]:
    odds: NDArray[np.float64] = np.exp((calibration[0] * sums + calibration[1]).clip(-30, 30))
    return odds / (1 + odds)


def require_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except ImportError:
        raise MissingExtraError("The method `learned`", "learned") from None
    except OSError as error:
        remedy = "On macOS, run: brew install libomp. On Linux, install libgomp."
        raise FolkGraphError(f"The method `learned` cannot load LightGBM, which needs OpenMP. {remedy}") from error
    return lightgbm


def save_model(model: Model, path: Path) -> None:
    """The file appears whole or not at all."""
    content = asdict(model)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(json.dumps({"version": FORMAT_VERSION, "sha256": _digest(content), "model": content}).encode())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). Check its folder.") from None


def load_model(path: Path) -> Model:
    require_lightgbm()
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{path}: the model is not in format version 1 to {FORMAT_VERSION}. {_REMEDY}")
        content = saved["model"]
        # LightGBM's parser can abort the process, so it sees only text that is as it was written.
        if saved["sha256"] == _digest(content):
            return Model(**content | {"report": TrainReport(**content["report"])})
    except FileNotFoundError:
        raise InputError("The method `learned` has no model yet. Make one with `folkgraph train`.") from None
    except OSError as error:
        raise InputError(f"{path}: the model cannot be read ({error.strerror or error}). {_REMEDY}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InputError(f"{path}: the model is damaged. {_REMEDY}")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
