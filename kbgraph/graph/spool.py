"""A list that moves to disk as it grows, so that memory does not follow the size of the input."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Any, Generic, Self, TypeVar

import msgspec

T = TypeVar("T")


class Spool(Generic[T]):
    """Append, then iterate as often as needed. At most `chunk` items stay in memory."""

    def __init__(self, item_type: Any, chunk: int = 20_000) -> None:
        self._decoder = msgspec.msgpack.Decoder(list[item_type])
        self._chunk = chunk
        self._tail: list[T] = []
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by close()
        self._extents: list[tuple[int, int]] = []

    def append(self, item: T) -> None:
        self._tail.append(item)
        if len(self._tail) == self._chunk:
            start = self._file.seek(0, 2)
            self._extents.append((start, self._file.write(msgspec.msgpack.encode(self._tail))))
            self._tail = []

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def clear(self) -> None:
        self._tail, self._extents = [], []
        self._file.truncate(0)

    def __iter__(self) -> Iterator[T]:
        for start, size in self._extents:
            self._file.seek(start)
            yield from self._decoder.decode(self._file.read(size))
        yield from self._tail

    def __len__(self) -> int:
        return len(self._extents) * self._chunk + len(self._tail)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
