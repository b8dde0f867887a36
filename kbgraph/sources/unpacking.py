"""A file's bytes without their compression, unpacked on other cores than the reader's."""

import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

from xopen import xopen

from kbgraph import progress
from kbgraph.sources import bzip2

START = 2**16  # bytes, which a reader can peek at

_BLOCK = 2**21


class Damaged(Exception):
    pass


def unpacked(source: Path | str | IO[bytes], stack: ExitStack) -> io.BufferedReader:
    """It lasts as long as the stack. A file on disk that takes long shows its progress."""
    path = Path(source) if isinstance(source, str | Path) else None
    packed = cast(io.BufferedReader, stack.enter_context(path.open("rb")) if path else source)
    is_bz2 = packed.peek(START).startswith(bzip2.MAGIC)
    if not (path and path.is_file()):
        piped = bzip2.PipedBz2(packed) if is_bz2 else xopen(packed, "rb", threads=0)
        return stack.enter_context(buffered(piped))
    show = stack.enter_context(progress.reading(path.name, path.stat().st_size))
    if is_bz2:
        try:
            bz2 = bzip2.ParallelBz2(path, packed)
        except Exception as error:
            raise Damaged(error) from error
        return stack.enter_context(buffered(bz2, lambda: show(bz2.position())))
    # xopen's own threads are programs from the PATH, for all but gz.
    file = stack.enter_context(xopen(packed, "rb", threads=0))
    ahead = file if file is packed else _ReadAhead(file)
    return stack.enter_context(buffered(ahead, lambda: show(packed.tell())))


def buffered(file: Any, after_read: Callable[[], None] = lambda: None) -> io.BufferedReader:
    return io.BufferedReader(_Checked(file, after_read), START)


class _Checked(io.RawIOBase):
    """Gives one error for the many of the decompressors, which differ between platforms."""

    def __init__(self, file: Any, after_read: Callable[[], None]) -> None:
        self._file, self._after_read = file, after_read

    def readinto(self, buffer: Any) -> int:
        try:
            size = int(self._file.readinto(buffer))
        except Exception as error:
            raise Damaged(error) from error
        self._after_read()
        return size

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()


class _ReadAhead:
    """A thread unpacks the next block while this one is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._block, self._thread = file, io.BytesIO(), ThreadPoolExecutor(1)
        self._next = self._thread.submit(file.read, START)

    def readinto(self, buffer: Any) -> int:
        if not (size := self._block.readinto(buffer)):
            self._block = io.BytesIO(self._next.result())
            self._next = self._thread.submit(self._file.read, _BLOCK)
        return size or self._block.readinto(buffer)

    def close(self) -> None:
        self._thread.shutdown()
