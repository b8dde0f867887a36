"""Fetching a sentence model, and choosing what runs it. The slow imports wait until needed."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.arrays import Vectors
from kbgraph.pytorch import has_pytorch, require_pytorch

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_WIDTH = 384

# Where each is published for ONNX Runtime, with the same weights.
_AS_ONNX = {model: f"Xenova/{model.partition('/')[2]}" for model in (ENGLISH, MULTILINGUAL)}
_TOKENIZER = ("tokenizer.json", "sentence_bert_config.json")
_FOR_PYTORCH = (
    *_TOKENIZER,
    "config.json",
    "modules.json",
    "1_Pooling/config.json",
    "tokenizer_config.json",
    "model.safetensors",
)
_CONNECT_SECONDS = 30
_loading = threading.Lock()

log = logging.getLogger(__name__)

SentenceEncoder = Callable[[list[str]], Vectors]


def load_encoder(model: str | Path, version: str, *, seek_gpu: bool) -> SentenceEncoder:
    """What runs a default model, or the one in a folder. A process loads each `version` once."""
    with _loading:
        return _load(model, version, seek_gpu)


@lru_cache(2)
def _load(model: str | Path, version: str, seek_gpu: bool) -> SentenceEncoder:
    if isinstance(model, Path):
        return _sentence_transformer(model)
    if seek_gpu and has_pytorch() and _has_gpu():
        return _sentence_transformer(fetch(model))
    tokenizer = fetch(model, _TOKENIZER)
    try:
        network = fetch(_AS_ONNX[model], ["onnx/model.onnx"]) / "model.onnx"
    except KbgraphError:
        if not has_pytorch():
            raise
        # A mirror of the hub, or the cache of a machine that is offline, may have only the weights.
        log.info("The ONNX file of %s is out of reach, so PyTorch runs the model.", model)
        return _sentence_transformer(fetch(model))

    from kbgraph.topics.onnx_encoder import OnnxEncoder

    return OnnxEncoder(network, tokenizer)


def fetch(model: str, files: Sequence[str] = _FOR_PYTORCH) -> Path:
    """The first file's folder in the Hugging Face cache. Only a missing file causes a request."""
    from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache

    paths = [try_to_load_from_cache(model, name) for name in files]
    if not all(isinstance(path, str) for path in paths):
        try:
            # With no network this fails at once, where a download would retry for half a minute.
            model_info(model, timeout=_CONNECT_SECONDS)
            log.info("Downloading from %s; this happens once.", model)
            paths = [hf_hub_download(model, name) for name in files]
        except Exception as error:  # The hub lets its HTTP client's own errors through.
            raise KbgraphError(
                f"Cannot download {model} ({type(error).__name__}). Check the connection and try "
                "again, or copy the Hugging Face cache (HF_HOME) from a machine that has it."
            ) from error
    return Path(str(paths[0])).parent


def _has_gpu() -> bool:
    import torch

    return torch.accelerator.is_available()


def _sentence_transformer(folder: Path) -> SentenceEncoder:
    require_pytorch("The sentence model that `model` under [topics] names")
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(
            str(folder), local_files_only=True, model_kwargs={"use_safetensors": True}
        )
    except Exception as error:  # Each file of the folder fails in its own library's way.
        raise InputError(
            f"Cannot read a sentence model from {folder} ({type(error).__name__}). "
            "Save one there with SentenceTransformer.save, which writes safetensors."
        ) from error
    batch_size = 32 if model.device.type == "cpu" else 256

    def encode(texts: list[str]) -> Vectors:
        vectors: Vectors = model.encode(texts, batch_size=batch_size, show_progress_bar=False)
        return vectors

    return encode
