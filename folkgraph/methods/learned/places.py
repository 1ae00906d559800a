"""Where a model of the method `learned` lives. Each database and each file has its own, with its embeddings."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from folkgraph.errors import InputError
from folkgraph.methods.learned.model import Model, load_model, require_lightgbm, save_model
from folkgraph.progress import Progress, silent
from folkgraph.settings import home
from folkgraph.text.embeddings.cache import EmbeddingCache

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy
    from folkgraph.text.embeddings.embedder import Embedder

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class ModelStatus:
    path: str
    trained_at: datetime


@dataclass(frozen=True)
class ModelPlace:
    """With no `path`, the model is only ever in memory."""

    path: Path | None = None  # where training saves
    owner: str | None = None  # as messages call it; None where the user named the path
    inherited: Path | None = None  # answers until the first training
    held: Model | None = None
    embeddings: EmbeddingCache = field(default_factory=EmbeddingCache, compare=False)

    @classmethod
    def of_database(cls, identity: str, birth: str | None, *, older: bool) -> "ModelPlace":
        """A store's `birth` changes with `clear` and comes back with a restore. An `older` store has none."""
        return replace(cls._owned("this database", "database", identity, birth), inherited=_shared() if older else None)

    @classmethod
    def of_data(cls, data: "Folksonomy") -> "ModelPlace":
        """A file keeps its model as it grows. A pipe has no lasting name, so it goes by its assignments."""
        if data.report is None or (origin := data.report.origin) is None:
            return cls()
        if origin.path is None:
            return cls._owned("this piped data", "pipe", data.fingerprint())
        return cls._owned(origin.path, "file", origin.path, origin.sheet)

    @classmethod
    def _owned(cls, owner: str, kind: str, *identity: str | None) -> "ModelPlace":
        path = home() / "models" / f"{kind}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]}.json"
        return cls(path, owner, embeddings=EmbeddingCache(path.with_suffix(".embeddings")))

    def at(self, model: "StrPath | ModelPlace | None") -> "ModelPlace":
        """The model that a user names. The embeddings stay those of the data."""
        if model is None or isinstance(model, ModelPlace):
            return model or self
        if not isinstance(model, str | PathLike):
            raise InputError(f"A model is named by its path, not by a {type(model).__name__}.")
        return ModelPlace(Path(model).expanduser().absolute(), embeddings=self.embeddings)

    def status(self) -> ModelStatus | None:
        """It changes with each training."""
        for path in filter(None, (self.path, self.inherited)):
            with suppress(OSError):
                return ModelStatus(str(path), datetime.fromtimestamp(path.stat().st_mtime, UTC))
        return None

    def load(self) -> Model:
        """A file is read again only after it has changed."""
        if self.held:
            return self.held
        require_lightgbm()
        if status := self.status():
            return _loaded(status)
        if self.path is None:
            raise InputError("The method `learned` has no model yet. Call train() first, or name one with model=.")
        if self.owner is None:
            raise InputError(f"{self.path}: there is no model yet. Make one with `folkgraph train --model PATH`.")
        message = (
            f"The method `learned` has no model yet for {self.owner}. Make one with `folkgraph train` on the same "
            "data, or name another with --model PATH."
        )
        if _shared().exists():
            message += f" An earlier folkgraph left one in {_shared()}, which does not say what it was trained on."
        raise InputError(message)

    def embedder(self, progress: Progress = silent) -> "Embedder | None":
        """That of the model, if there is one and it was trained with one. It never downloads."""
        if (
            not (self.held or self.status() or (self.path and not self.owner))
            or (encoder := self.load().encoder) is None
        ):
            return None
        from folkgraph.text.embeddings.embedder import Embedder
        from folkgraph.text.embeddings.encoders import Encoder

        name, signature = encoder
        if not (found := Encoder.named(name)).is_same_as(signature):
            raise InputError(f"The encoder {name} is not the one that the model was trained with. Train it again.")
        return Embedder(found, self.embeddings, progress)

    def check_replaceable(self) -> None:
        """So that a slip in `--model` never costs a file of data."""
        path = self.path
        if path and self.owner is None and (path.is_dir() or (path.is_file() and path.stat().st_size)):
            try:
                load_model(path)
            except InputError:
                raise InputError(f"{path} exists, and is no model. Name another path, or remove it.") from None

    def saved(self, model: Model) -> "ModelPlace":
        if self.path is None:
            return replace(self, held=model)
        save_model(model, self.path)
        _loaded.cache_clear()  # a coarse clock may give both files one time
        return self

    def remove(self) -> None:
        """An inherited model stays on disk, as it may be another's too."""
        if self.path:
            with suppress(OSError):  # in a read-only home it stays, but no store leads to it any more
                self.path.unlink()
        self.embeddings.remove()


@lru_cache(maxsize=4)
def _loaded(status: ModelStatus) -> Model:
    return load_model(Path(status.path))


def _shared() -> Path:
    """From when a home had one model for everything."""
    return home() / "models" / "learned.json"
