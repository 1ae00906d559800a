"""Where a model of the method `learned` lives. Each database and each file has its own."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from folkgraph.errors import InputError
from folkgraph.settings import home

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy
    from folkgraph.methods.model_file import Model
    from folkgraph.store.database import Database


@dataclass(frozen=True)
class ModelStatus:
    path: str
    trained_at: datetime


@dataclass(frozen=True)
class ModelPlace:
    path: Path  # where training saves
    owner: str | None = None  # as messages call it; None where the user named the path
    inherited: Path | None = None  # answers until the first training

    @classmethod
    def named(cls, path: str | PathLike[str]) -> Self:
        return cls(Path(path).expanduser().absolute())

    @classmethod
    def of_database(cls, database: "Database") -> Self:
        """A store's `birth` changes with `clear` and comes back with a restore, whichever machine ran those."""
        from folkgraph.store.fingerprint import database_id
        from folkgraph.store.statements import statement

        states = [record["state"] for record in database.read(statement("read_state"))]
        birth = states[0].get("birth") if states else None
        older = bool(states) and birth is None
        return cls(_path("database", database_id(database), birth), "this database", _shared() if older else None)

    @classmethod
    def of_file(cls, path: Path, data: "Folksonomy", sheet: str | None = None) -> Self:
        """A file keeps its model as it grows. A pipe has no lasting name, so it goes by its assignments."""
        file = path.expanduser()
        if str(path) != "-" and (file.is_file() or file.is_dir()):
            return cls(_path("file", str(file.resolve()), sheet), str(path))
        from folkgraph.store.fingerprint import fingerprint

        return cls(_path("pipe", fingerprint(data)), "this piped data")

    def status(self) -> ModelStatus | None:
        """It changes with each training."""
        for path in filter(None, (self.path, self.inherited)):
            with suppress(OSError):
                return ModelStatus(str(path), datetime.fromtimestamp(path.stat().st_mtime, UTC))
        return None

    def load(self) -> "Model":
        from folkgraph.methods.model_file import load_model, require_lightgbm

        require_lightgbm()
        if status := self.status():
            return load_model(Path(status.path))
        if self.owner is None:
            raise InputError(f"{self.path}: there is no model yet. Make one with `folkgraph train --model PATH`.")
        message = (
            f"The method `learned` has no model yet for {self.owner}. Make one with `folkgraph train` on the same "
            "data, or name another with --model PATH."
        )
        if _shared().exists():
            message += f" An earlier folkgraph left one in {_shared()}, which does not say what it was trained on."
        raise InputError(message)

    def check_replaceable(self) -> None:
        """So that a slip in `--model` never costs a file of data."""
        from folkgraph.methods.model_file import load_model

        if self.owner is None and (self.path.is_dir() or (self.path.is_file() and self.path.stat().st_size)):
            try:
                load_model(self.path)
            except InputError:
                raise InputError(f"{self.path} exists, and is no model. Name another path, or remove it.") from None

    def remove(self) -> None:
        """An inherited model stays on disk, as it may be another's too."""
        with suppress(OSError):  # in a read-only home it stays, but no store leads to it any more
            self.path.unlink()


def _path(kind: str, *identity: str | None) -> Path:
    return home() / "models" / f"{kind}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]}.json"


def _shared() -> Path:
    """From when a home had one model for everything. Stores of that time have no `birth`."""
    return home() / "models" / "learned.json"
