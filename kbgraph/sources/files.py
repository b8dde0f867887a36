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
from typing import IO, TextIO
from zipfile import BadZipFile, ZipFile

from kbgraph.errors import InputError, LayoutError
from kbgraph.sources.archives import ZIP_START, only_member
from kbgraph.sources.unpacking import Damaged, buffered, unpacked

STDIN = "-"
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows puts first
BOM = "\ufeff"
LINE_ENDS = ("\n", "\r")
MAX_VALUE_LENGTH = 16_000_000
MAX_LINE_LENGTH = 2 * MAX_VALUE_LENGTH
MAX_TEXT_LENGTH = 100_000_000  # of a file that is read whole

_COMPRESSED = {".gz", ".gzip", ".bz2", ".bzip2", ".zst", ".zstd", ".xz", ".zip"}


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
    except Damaged as error:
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


class BoundedText(io.TextIOWrapper):
    """Refuses a huge line when it is iterated to, and a huge file when it is read whole."""

    def __init__(self, file: io.BufferedReader, encoding: str, errors: str, name: str) -> None:
        super().__init__(file, encoding, errors, newline="")
        self.shown_name, self._numbers = name, count(1)

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        lines = iter(partial(self.readline, MAX_LINE_LENGTH + 1), "")
        for line, number in zip(lines, self._numbers, strict=False):
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{self.shown_name}, line {number}: it is over {MAX_LINE_LENGTH:,} characters; "
                    "check that this is the right file"
                )
            yield line

    def read(self, size: int | None = -1) -> str:
        if size is not None and size >= 0:
            return super().read(size)
        text = super().read(MAX_TEXT_LENGTH + 1)
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(
                f"{self.shown_name} is over {MAX_TEXT_LENGTH:,} characters; "
                "check that this is the right file"
            )
        return text


@contextmanager
def open_text(
    path: Path | str,
    encoding: str | None = None,
    errors: str = "strict",
    kind: type[BoundedText] = BoundedText,
) -> Iterator[TextIO]:
    """Like `open_binary`, as text. Lines keep their ends, of whichever kind.

    Give no `encoding` where the user has no way to name one.
    """
    with open_binary(path) as file:
        try:
            text = kind(file, encoding or ENCODING, errors, display_name(path))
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


def _unpack(source: Path | str | IO[bytes], name: str, stack: ExitStack) -> io.BufferedReader:
    file = unpacked(source, stack)
    if not file.peek().startswith(ZIP_START):
        return file
    packed = _seekable(file, source, stack)
    try:
        archive = ZipFile(packed)
        if member := only_member(name, archive):
            return unpacked(archive.open(member), stack)
    except (BadZipFile, NotImplementedError, ValueError, EOFError, zlib.error) as error:
        raise Damaged(error) from error
    packed.seek(0)
    return buffered(packed)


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
    return _unpack(buffered(stream), display_name(STDIN), ExitStack())
