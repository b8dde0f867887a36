"""Embed distinct texts with an empty cache, against a default SentenceTransformer.encode."""

import tempfile
from pathlib import Path

from sentence_transformers import SentenceTransformer

from benchmarks.harness import Bench, Result
from kbgraph.store.learned.topics import read_all
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.encoders import ENGLISH, fetch
from kbgraph.topics.texts import text_of


def run(bench: Bench) -> Result:
    kb = bench.with_history()
    texts = sorted({text_of(entity, "en") for entity in read_all(kb.db)} - {""})
    # The peer's model is loaded before its clock starts. Our time includes loading, and caching.
    model = SentenceTransformer(str(fetch(ENGLISH)))

    def embed():
        return Embedder(kb.settings.topics, Path(tempfile.mkdtemp(dir=bench.folder))).embed(texts)

    ours, peer = bench.time(embed), bench.time(lambda: model.encode(texts))
    cosines = (ours.value * peer.value).sum(axis=1)
    assert cosines.min() >= 0.9999
    note = f"{len(texts):,} texts; cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}"
    return Result("embed", 2.0, ours, {"SentenceTransformer.encode": peer}, [note])
