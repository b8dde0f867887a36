"""A file's bytes without their compression, unpacked on other cores than the reader's."""

import io
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from kbgraph import progress

START = 2**16  # bytes, which a reader can peek at

_BLOCK = 2**21
_BZ2_START = b"BZh"
_EMPTY_BZ2 = re.compile(rb"(BZh[1-9]\x17rE8P\x90\0{4})*")


class Damaged(Exception):
    pass


def unpacked(source: Path | str | IO[bytes], stack: ExitStack) -> io.BufferedReader:
    """It lasts as long as the stack. A file on disk that takes long shows its progress."""
    if not (isinstance(source, str | Path) and Path(source).is_file()):
        return stack.enter_context(buffered(xopen(source, "rb", threads=0)))
    path = Path(source)
    packed = stack.enter_context(path.open("rb"))
    show = stack.enter_context(progress.reading(path.name, path.stat().st_size))
    if packed.peek().startswith(_BZ2_START):
        bz2 = _Bz2(path, packed)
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


class _Bz2:
    """Its blocks stand alone, so every core unpacks some."""

    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        import indexed_bzip2

        self._packed = packed
        try:
            self._file = indexed_bzip2.open(str(path), parallelization=0)
        except Exception as error:
            raise Damaged(error) from error

    def readinto(self, buffer: Any) -> int:
        size = int(self._file.readinto(buffer))
        if not size:
            # A stream whose start is damaged is taken for the end, and with it all that follow.
            self._packed.seek(self.position())
            if not _EMPTY_BZ2.fullmatch(self._packed.read(_BLOCK)):
                raise ValueError(f"it is not bz2 after byte {self.position():,}")
        return size

    def position(self) -> int:
        return int(self._file.tell_compressed()) // 8

    def close(self) -> None:
        self._file.close()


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
