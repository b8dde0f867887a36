"""Readers of bz2 that miss no stream. Both libraries pass over one whose start is damaged."""

import bz2
import re
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

MAGIC = b"BZh"

_CHUNK = 2**16
_EMPTY_STREAMS = re.compile(rb"(BZh[1-9]\x17rE8P\x90\0{4})*")
_HEADER_BITS, _FOOTER_BITS = 32, 80  # of each stream


class ParallelBz2:
    """A file on disk. Its blocks stand alone, so every core unpacks some."""

    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        import indexed_bzip2

        self._packed, self._file = packed, indexed_bzip2.open(str(path), parallelization=0)

    def readinto(self, buffer: Any) -> int:
        if not (size := int(self._file.readinto(buffer))):
            self._check_streams()
        return size

    def position(self) -> int:
        return int(self._file.tell_compressed()) // 8

    def close(self) -> None:
        self._file.close()

    def _check_streams(self) -> None:
        """Between the streams that were read, and after them, there may only be empty ones."""
        # By the bit at which each block starts, the bytes before it. A footer is an empty block.
        *blocks, _ = sorted(self._file.block_offsets().items()) or [(0, 0)]
        gaps = [
            (-(-(start + _FOOTER_BITS) // 8), (following - _HEADER_BITS) // 8)
            for (start, before), (following, after) in pairwise([(-_FOOTER_BITS, 0), *blocks])
            if before == after
        ]
        for start, end in [*gaps, (self.position(), self.position() + _CHUNK)]:
            self._packed.seek(start)
            if not _EMPTY_STREAMS.fullmatch(self._packed.read(min(abs(end - start), _CHUNK))):
                raise ValueError(f"it is not bz2 after byte {start:,}")


class PipedBz2:
    def __init__(self, packed: IO[bytes]) -> None:
        self._packed, self._stream = packed, bz2.BZ2Decompressor()

    def readinto(self, buffer: Any) -> int:
        text = b""
        while not text:
            more = b""
            if self._stream.eof:
                if not (more := self._stream.unused_data or self._packed.read(_CHUNK)):
                    return 0
                self._stream = bz2.BZ2Decompressor()
            elif self._stream.needs_input and not (more := self._packed.read(_CHUNK)):
                raise EOFError("it ends inside a block")
            text = self._stream.decompress(more, len(buffer))
        buffer[: len(text)] = text
        return len(text)

    def close(self) -> None:
        """The pipe is not ours."""
