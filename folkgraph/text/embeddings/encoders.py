"""Sentence encoders: ONNX models that turn a text into a unit vector. They need neither PyTorch nor a network."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from folkgraph.errors import InputError, MissingExtraError

Vectors = NDArray[np.float32]

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
SHORT_NAMES = {
    "english": DEFAULT_ENCODER,
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_MODEL, _TOKENIZER, _POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
_TOKENS = 128  # of a text, from its beginning
_TOKENS_AT_ONCE = 1024
_PROBE = "Sourdough bread, jazz piano and Rust compilers."


class Encoder:
    """Threads can share one."""

    def __init__(self, name: str, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        model = next((path for path in (folder / _MODEL, folder / "model.onnx") if path.is_file()), None)
        if model is None or not (folder / _TOKENIZER).is_file():
            raise InputError(f"The encoder {name} needs the files {_TOKENIZER} and {_MODEL}. Choose an ONNX model.")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the solver needs the cores next
        try:
            tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
            tokenizer.truncation, tokenizer.padding = Truncation(_TOKENS), None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
            self._by_first_token = bool(pooling.get("pooling_mode_cls_token"))
            # What it makes of one sentence tells it from any other encoder, wherever its files are.
            self.signature: list[float] = self.encode([_PROBE])[0].tolist()
        except Exception as error:  # onnxruntime's errors have no common base
            raise InputError(
                f"The encoder {name} is damaged or no sentence encoder ({str(error)[:200]}). Remove {folder} and get "
                "it again, or choose another."
            ) from None

    @staticmethod
    def named(name: str | os.PathLike[str], *, download: bool = False) -> "Encoder":
        """A folder, `english`, `multilingual`, or a model's name on Hugging Face, which is fetched only on request."""
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise MissingExtraError("An embedding", "embed")
        name = SHORT_NAMES.get(str(name), str(name))
        if (folder := Path(name).expanduser()).is_dir():
            return _opened(str(folder.resolve()), folder.resolve())
        if folder.is_absolute() or name.startswith("."):
            raise InputError(f"The encoder's folder {name} does not exist. Put it back, or train with another.")
        return _opened(name, _downloaded(name, download))

    def is_same_as(self, signature: Sequence[float]) -> bool:
        return len(signature) == len(self.signature) and float(np.dot(signature, self.signature)) > 0.999

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of one length go together, so nothing is padded."""
        tokens = [each.ids for each in self._tokenizer.encode_batch(list(texts))]
        by_length: dict[int, list[int]] = {}
        for place, ids in enumerate(tokens):
            by_length.setdefault(len(ids), []).append(place)
        found: dict[int, Vectors] = {}
        for length, places in by_length.items():
            for first in range(0, len(places), count := _TOKENS_AT_ONCE // length):
                some = places[first : first + count]
                found.update(zip(some, self._run(np.array([tokens[place] for place in some], np.int64)), strict=True))
        vectors = np.array([found[place] for place in range(len(texts))], np.float32)
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
        return vectors

    def _run(self, ids: NDArray[np.int64]) -> Vectors:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[
            0
        ]
        if states.ndim == 2:
            return states
        return states[:, 0] if self._by_first_token else states.mean(axis=1)


@lru_cache(maxsize=2)
def _opened(name: str, folder: Path) -> Encoder:
    return Encoder(name, folder)


def _downloaded(name: str, download: bool) -> Path:
    from huggingface_hub import snapshot_download

    def folder(offline: bool) -> Path:
        return Path(snapshot_download(name, allow_patterns=[_MODEL, _TOKENIZER, _POOLING], local_files_only=offline))

    try:
        if ((found := folder(offline=True)) / _MODEL).is_file():
            return found
    except (OSError, ValueError):
        pass
    if not download:
        raise InputError(f"The encoder {name} is not on this machine. `folkgraph train --encoder {name}` fetches it.")
    try:
        return folder(offline=False)
    except Exception as error:  # the hub's errors and those of its HTTP client have no common base
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"{name} is no folder, and cannot be fetched from huggingface.co: {cause}") from None
