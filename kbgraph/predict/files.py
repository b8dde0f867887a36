"""A model as one safetensors file: its arrays as tensors, and the rest as JSON in the header."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kbgraph.errors import KbgraphError
from kbgraph.predict.training import TrainedModel

_FORMAT = "1"


def save_model(model: TrainedModel, embedder: str, path: Path) -> None:
    """`embedder` names the sentence model, whose vectors mean nothing to any other."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(array: np.ndarray) -> str:
        arrays[key := str(len(arrays))] = np.ascontiguousarray(array)
        return key

    text = msgspec.json.encode(model, enc_hook=set_aside).decode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(arrays, {"format": _FORMAT, "embedder": embedder, "model": text}))


def load_model(embedder: str, path: Path) -> TrainedModel:
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if header.get("format") != _FORMAT:
                raise _unusable(path, "it is in another format")

            def fetch(_: type, key: Any) -> Any:
                return file.get_tensor(key)

            model = msgspec.json.decode(header["model"], type=TrainedModel, dec_hook=fetch)
    except FileNotFoundError:
        raise _unusable(path, "it is missing") from None
    except (SafetensorError, msgspec.DecodeError, KeyError) as error:
        raise _unusable(path, "it is damaged") from error
    if model.predictor.embeds and header.get("embedder") != embedder:
        raise _unusable(path, "the sentence model under [topics] has changed")
    return model


def _unusable(path: Path, cause: str) -> KbgraphError:
    return KbgraphError(f"Cannot use the model {path}: {cause}. Run `kbgraph train`.")
