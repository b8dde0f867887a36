"""Open a user's file, plain or compressed, so that any failure to read it is one clear line."""

import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import IO, Any, TextIO
from zipfile import BadZipFile, ZipFile

from xopen import xopen

from kbgraph.errors import InputError, LayoutError
from kbgraph.sources.archives import ZIP_START, only_member

STDIN = "-"
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows puts first
BOM = "\ufeff"
LINE_ENDS = ("\n", "\r")
MAX_VALUE_LENGTH = 16_000_000
MAX_LINE_LENGTH = 2 * MAX_VALUE_LENGTH
MAX_TEXT_LENGTH = 100_000_000  # of a file that is read whole

_COMPRESSED = {".gz", ".gzip", ".bz2", ".bzip2", ".zst", ".zstd", ".xz", ".zip"}
_START = 2**16
# The query service has sent its status by the time that it fails, so it ends the result with this.
_QUERY_FAILED = "SPARQL-QUERY: queryStr="


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def extension(path: Path | str) -> str:
    """The extension under any compression: `csv` for `Brands.CSV.gz`."""
    name = Path(str(path).lower())
    if name.suffix == ".zip" and Path(path).is_file():
        with suppress(InputError, BadZipFile, OSError, ValueError), ZipFile(path) as archive:
            member = only_member(str(path), archive)
            name = Path(member.filename.lower()) if member else name
    return (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix.lstrip(".")


@contextmanager
def open_binary(path: Path | str) -> Iterator[io.BufferedReader]:
    """Read a plain, gz, bz2, zst or xz file, the one file in a zip, or standard input for `-`."""
    name = display_name(path)
    try:
        if str(path) == STDIN:
            yield _unpack_once(sys.stdin.buffer)
        else:
            with ExitStack() as stack:
                yield _unpack(path, name, stack)
    except _Damaged as error:
        raise InputError(f"{name} is cut short or damaged; get it again ({error})") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}") from error


@contextmanager
def open_seekable(path: Path | str) -> Iterator[IO[bytes]]:
    """Like `open_binary`, for a format that has its index at its end."""
    with open_binary(path) as file, ExitStack() as stack:
        yield _seekable(file, path, stack)


def read_start(path: Path | str) -> bytes:
    """A file's first bytes, which it still gives afterwards. Nothing of a named pipe."""
    if str(path) != STDIN and not Path(path).is_file():
        return b""
    with open_binary(path) as file:
        return file.peek()


def read_start_text(path: Path | str, encoding: str = ENCODING) -> str:
    try:
        return read_start(path).decode(encoding, "ignore")
    except (LookupError, UnicodeError) as error:
        raise _unknown(encoding) from error


def _unknown(encoding: str | None) -> InputError:
    return InputError(f"Unknown encoding {encoding!r}; try cp1252 or utf-16")


@contextmanager
def open_text(
    path: Path | str, encoding: str | None = None, errors: str = "strict"
) -> Iterator[TextIO]:
    """Like `open_binary`, as text. Lines keep their ends, of whichever kind.

    A huge line is refused when it is iterated to, and a huge file when it is read whole.
    Give no `encoding` where the user has no way to name one.
    """
    with open_binary(path) as file:
        try:
            text = _BoundedText(file, encoding or ENCODING, errors, display_name(path))
        except LookupError as error:
            raise _unknown(encoding) from error
        try:
            yield text
        except UnicodeError as error:
            tried = (encoding or ENCODING).removesuffix("-sig")
            option = ", or name the right encoding with --encoding" if encoding else ""
            raise LayoutError(
                f"{display_name(path)} is not {tried} text; save it as UTF-8{option}"
            ) from error
        finally:
            with suppress(ValueError):
                text.detach()  # else it closes standard input when it is collected


class _BoundedText(io.TextIOWrapper):
    def __init__(self, file: io.BufferedReader, encoding: str, errors: str, name: str) -> None:
        super().__init__(file, encoding, errors, newline="")
        self._name, self._numbers, self._tail = name, count(1), ""

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        lines = iter(partial(self.readline, MAX_LINE_LENGTH + 1), "")
        for line, number in zip(lines, self._numbers, strict=False):
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{self._name}, line {number}: it is over {MAX_LINE_LENGTH:,} characters; "
                    "check that this is the right file"
                )
            if _QUERY_FAILED in line:
                raise self._query_failed()
            yield line

    def _query_failed(self) -> InputError:
        return InputError(
            f"{self._name} is cut short: it ends in the query service's error, as after a "
            "timeout. Run the query again, or in smaller parts"
        )

    def read(self, size: int | None = -1) -> str:
        if size is not None and size >= 0:
            text = super().read(size)
            if _QUERY_FAILED in self._tail + text:
                raise self._query_failed()
            self._tail = text[-len(_QUERY_FAILED) :]
            return text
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


def _unpack(source: Path | str | IO[bytes], name: str, stack: ExitStack) -> io.BufferedReader:
    file = _decompressed(source, stack)
    if not file.peek().startswith(ZIP_START):
        return file
    packed = _seekable(file, source, stack)
    try:
        archive = ZipFile(packed)
        if member := only_member(name, archive):
            return _decompressed(archive.open(member), stack)
    except (BadZipFile, NotImplementedError, ValueError, EOFError, zlib.error) as error:
        raise _Damaged(error) from error
    packed.seek(0)
    return io.BufferedReader(_Unpacked(packed), _START)


def _decompressed(source: Path | str | IO[bytes], stack: ExitStack) -> io.BufferedReader:
    return stack.enter_context(io.BufferedReader(_Unpacked(xopen(source, "rb", threads=0)), _START))


def _seekable(file: io.BufferedReader, source: object, stack: ExitStack) -> IO[bytes]:
    """The file itself if it lies on disk as it is, or else a temporary copy."""
    if isinstance(source, str | Path) and str(source) != STDIN and Path(source).is_file():
        plain = stack.enter_context(Path(source).open("rb"))  # noqa: SIM115
        if file.peek()[:1000] == plain.peek()[:1000]:
            return plain
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


@lru_cache(maxsize=1)
def _unpack_once(stream: IO[bytes]) -> io.BufferedReader:
    """Standard input cannot be opened again, so what one reader peeks at is kept for the next."""
    return _unpack(stream, display_name(STDIN), ExitStack())
