"""Embeddings on disk. SQLite makes the file safe for several processes at once."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbgraph.errors import KbgraphError

_FORMAT = 1
_LOCK_SECONDS = 600

HalfVector = NDArray[np.float16]


class VectorCache:
    """One model's vectors, by the hash of their text."""

    def __init__(self, folder: Path, model: str) -> None:
        self._path = folder / f"embeddings-v{_FORMAT}-{_digest(model).hex()}.sqlite"

    def get(self, texts: Sequence[str]) -> dict[str, HalfVector]:
        """The vectors of those texts that are held. SQLite takes up to 32,766 at a time."""
        by_key = {_digest(text): text for text in texts}
        marks = ",".join("?" * len(by_key))
        with self._connect() as connection:
            rows = connection.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", [*by_key])
            return {by_key[key]: np.frombuffer(vector, np.float16) for key, vector in rows}

    def put(self, vectors: dict[str, HalfVector]) -> None:
        rows = [(_digest(text), vector.tobytes()) for text, vector in vectors.items()]
        with self._connect() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # SQLite would let everyone read it
            with closing(sqlite3.connect(self._path, _LOCK_SECONDS)) as connection, connection:
                connection.execute("CREATE TABLE IF NOT EXISTS vectors (key UNIQUE, vector)")
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise KbgraphError(
                f"Cannot use the embedding cache {self._path} ({error}). "
                "Check that the disk has room, or delete the file to have it made anew."
            ) from error


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
