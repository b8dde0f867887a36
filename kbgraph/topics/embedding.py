"""Texts as vectors. Each distinct text is embedded once, and kept on disk."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from more_itertools import sliced

from kbgraph.errors import InputError
from kbgraph.graph.arrays import Vectors
from kbgraph.progress import task
from kbgraph.settings.topics import TopicSettings
from kbgraph.topics.cache import HalfVector, VectorCache
from kbgraph.topics.encoders import DEFAULT_WIDTH, ENGLISH, MULTILINGUAL, load_encoder

_TEXTS_PER_STEP = 4096
# Models read a few hundred tokens at most, but a tokenizer splits all that it is given.
_LONGEST_TEXT = 10_000
# Below this many texts, a CPU is done before PyTorch has been imported and a GPU started.
_WORTH_A_GPU = 20_000


class Embedder:
    """The sentence model that the settings name. It is loaded only for a text not yet cached."""

    def __init__(self, settings: TopicSettings, cache_dir: Path, *, gpu: bool = True) -> None:
        """Looking for a `gpu` imports PyTorch."""
        self._model: str | Path
        if settings.model:
            self._model = Path(settings.model).expanduser()
            self.name = _folder_name(self._model)
        else:
            self._model = self.name = ENGLISH if _is_english(settings.language) else MULTILINGUAL
        self._cache = VectorCache(Path(cache_dir), self.name)
        self._embedded, self._gpu = 0, gpu

    @cached_property
    def width(self) -> int:
        """The length of each vector."""
        if isinstance(self._model, str):
            return DEFAULT_WIDTH
        return len(dict(self._vectors(["width"]))["width"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, or zeros where it is blank."""
        places = {"": 0}
        rows = [places.setdefault(text.strip()[:_LONGEST_TEXT], len(places)) for text in texts]
        distinct = np.zeros((len(places), self.width), np.float16)
        for text, vector in self._vectors(list(places)[1:]):
            distinct[places[text]] = vector
        # Storing them in 16 bits bent their lengths.
        return _normalize(distinct[rows].astype(np.float32))

    def embed_unkept(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors that leave no trace on disk, as those of questions must not."""
        encode = load_encoder(self._model, self.name, seek_gpu=False)
        return _normalize(encode([text[:_LONGEST_TEXT] for text in texts]))

    def _vectors(self, texts: list[str]) -> Iterator[tuple[str, HalfVector]]:
        missing = []
        for step in sliced(texts, _TEXTS_PER_STEP):
            held = self._cache.get(step)
            yield from held.items()
            missing += [text for text in step if text not in held]
        if not missing:
            return
        self._embedded += len(missing)
        seek_gpu = self._gpu and self._embedded >= _WORTH_A_GPU
        encode = load_encoder(self._model, self.name, seek_gpu=seek_gpu)
        with task("Embedding", total=len(missing)) as advance:
            for step in sliced(missing, _TEXTS_PER_STEP):
                encoded = _normalize(encode(step)).astype(np.float16)
                made = dict(zip(step, encoded, strict=True))
                self._cache.put(made)
                yield from made.items()
                advance(len(step))


def _is_english(language: str) -> bool:
    return language.lower().partition("-")[0] == "en"


def _folder_name(folder: Path) -> str:
    """A name that changes when the folder's model does, so that old vectors are not reused."""
    weights = [path.stat() for path in folder.rglob("*.safetensors")]
    if not weights:
        raise InputError(
            f"{folder} holds no model in safetensors. Set `model` under [topics] in kbgraph.toml "
            "to a folder written by SentenceTransformer.save, or leave it out."
        )
    return f"{folder.resolve()}@{max(file.st_mtime_ns for file in weights)}"


def _normalize(vectors: Vectors) -> Vectors:
    """Scale to unit length in place: a million vectors take 1.5 GB."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    np.divide(vectors, lengths, out=vectors, where=lengths > 0)
    return vectors
