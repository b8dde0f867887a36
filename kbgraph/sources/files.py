"""Open a user's file, plain or compressed, so that any failure to read it is one clear line."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from kbgraph.errors import InputError, LayoutError

STDIN = "-"
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows puts first
MAX_VALUE_LENGTH = 16_000_000
MAX_LINE_LENGTH = 2 * MAX_VALUE_LENGTH
MAX_TEXT_LENGTH = 100_000_000  # of a file that is read whole

_COMPRESSED = {".gz", ".bz2", ".zst", ".xz"}


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def extension(path: Path | str) -> str:
    """The extension under any compression: `csv` for `Brands.CSV.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix.lstrip(".")


@contextmanager
def open_binary(path: Path | str) -> Iterator[io.BufferedReader]:
    """Read a plain, gz, bz2, zst or xz file, or standard input for `-`."""
    name = display_name(path)
    try:
        if str(path) == STDIN:
            yield _unpack_once(sys.stdin.buffer)
        else:
            with _unpack(path) as file:
                yield file
    except _Damaged as error:
        raise InputError(f"{name} is cut short or damaged; get it again ({error})") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}") from error


@contextmanager
def open_text(path: Path | str, encoding: str = ENCODING) -> Iterator[TextIO]:
    """Like `open_binary`, as text. Lines keep their ends, of whichever kind.

    A huge line is refused when it is iterated to, and a huge file when it is read whole.
    """
    with open_binary(path) as file:
        try:
            text = _BoundedText(file, encoding, display_name(path))
        except LookupError as error:
            raise InputError(f"Unknown encoding {encoding!r}; try cp1252 or utf-16") from error
        try:
            yield text
        except UnicodeError as error:
            raise LayoutError(
                f"{display_name(path)} is not {encoding.removesuffix('-sig')} text; "
                "save it as UTF-8, or name its encoding with --encoding"
            ) from error


class _BoundedText(io.TextIOWrapper):
    def __init__(self, file: io.BufferedReader, encoding: str, name: str) -> None:
        super().__init__(file, encoding, newline="")
        self._name, self._numbers = name, count(1)

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        lines = iter(partial(self.readline, MAX_LINE_LENGTH + 1), "")
        for line, number in zip(lines, self._numbers, strict=False):
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{self._name}, line {number}: it is over {MAX_LINE_LENGTH:,} characters; "
                    "check that this is the right file"
                )
            yield line

    def read(self, size: int | None = -1) -> str:
        if size is not None and size >= 0:
            return super().read(size)
        text = super().read(MAX_TEXT_LENGTH + 1)
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(
                f"{self._name} is over {MAX_TEXT_LENGTH:,} characters; "
                "check that this is the right file"
            )
        return text


class _Damaged(Exception):
    pass


class _Unpacked(io.RawIOBase):
    """Gives one error for the many of the decompressors, which differ between platforms."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._file.readinto(buffer))
        except Exception as error:
            raise _Damaged(error) from error

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._file.seek(offset, whence))

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()


def _unpack(source: Path | str | BinaryIO) -> io.BufferedReader:
    return io.BufferedReader(_Unpacked(xopen(source, "rb", threads=0)), 2**16)


# Standard input cannot be opened again, so what one reader has peeked at is kept for the next.
_unpack_once = lru_cache(maxsize=1)(_unpack)
