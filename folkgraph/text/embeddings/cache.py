"""Embeddings by the content of their texts, so that only new texts are encoded."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.text.embeddings.encoders import Encoder, Vectors

FORMAT_VERSION = 1
_AT_ONCE = 2048  # texts between two saves, so that an interrupted run keeps its work


class EmbeddingCache:
    """One data set's. With a `path` it lasts, in an SQLite file that holds no text and only hashes of names.

    The file only saves time: a damaged one is made again, and one that takes no writes is done without.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._lock = path, threading.Lock()
        self._vectors: dict[bytes, bytes] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return EmbeddingCache, (self._path,)

    def vectors(
        self, encoder: "Encoder", kind: Kind, names: Sequence[str], texts: Sequence[str], progress: Progress
    ) -> "Vectors":
        """A row for each text. `names` say whose they are, so that they can be forgotten."""
        mark = np.sign(encoder.signature[:24]).tobytes()
        keys = [_digest(text, mark + encoder.name.encode()) for text in texts]
        with self._lock:
            known = self._loaded()
            new = list({key: place for place, key in enumerate(keys) if key not in known}.values())
            for first in range(0, len(new), _AT_ONCE):
                progress(f"Encoding {kind}s", first, len(new))
                some = new[first : first + _AT_ONCE]
                encoded = encoder.encode([texts[place] for place in some]).astype("<f2")
                rows = [
                    (_owner(kind, names[at]), keys[at], row.tobytes()) for at, row in zip(some, encoded, strict=True)
                ]
                known.update((key, vector) for _, key, vector in rows)
                with suppress(OSError, sqlite3.Error), self._opened() as file:
                    file.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            stored = np.frombuffer(b"".join(known[key] for key in keys), "<f2")
        return stored.reshape(len(keys), len(encoder.signature)).astype(np.float32)

    def forget(self, kind: Kind, names: Iterable[str]) -> None:
        """Overwrite what was derived from these resources or tags."""
        self._delete(_owner(kind, name) for name in names)

    def keep_only(self, resources: Iterable[str], tags: Iterable[str]) -> None:
        kept = {*(_owner("resource", name) for name in resources), *(_owner("tag", name) for name in tags)}
        with suppress(OSError, sqlite3.Error), self._opened() as file:
            owners = [owner for (owner,) in file.execute("SELECT owner FROM vectors") if owner not in kept]
            file.executemany("DELETE FROM vectors WHERE owner = ?", zip(owners))

    def remove(self) -> None:
        self._vectors = None
        if self._path is not None and self._path.exists():
            try:
                self._path.unlink()
            except OSError as error:
                raise InputError(f"{self._path} cannot be changed ({error.strerror}). Delete it yourself.") from None

    def _delete(self, owners: Iterable[bytes]) -> None:
        self._vectors = None
        if self._path is not None and self._path.exists():
            try:
                with self._opened() as file:
                    file.executemany("DELETE FROM vectors WHERE owner = ?", zip(owners))
            except (OSError, sqlite3.Error):
                self.remove()

    def _loaded(self) -> dict[bytes, bytes]:
        if self._vectors is None:
            self._vectors = {}
            try:
                with self._opened() as file:
                    self._vectors.update(file.execute("SELECT content, vector FROM vectors"))
            except (OSError, sqlite3.OperationalError):  # it is locked, or out of reach
                pass
            except sqlite3.DatabaseError:
                with suppress(InputError):
                    self.remove()
                self._vectors = {}
        return self._vectors

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if self._path is not None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)
        with closing(sqlite3.connect(self._path or ":memory:", timeout=30)) as file, file:
            file.execute("PRAGMA secure_delete = ON")
            if file.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
                file.execute("DROP TABLE IF EXISTS vectors")
                file.execute("CREATE TABLE vectors (owner BLOB PRIMARY KEY, content BLOB, vector BLOB)")
                file.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield file


def _owner(kind: Kind, name: str) -> bytes:
    return _digest(name, kind.encode())


def _digest(text: str, prefix: bytes) -> bytes:
    return hashlib.blake2b(prefix + text.encode(errors="surrogatepass"), digest_size=16).digest()
