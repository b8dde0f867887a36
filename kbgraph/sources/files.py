"""Open a user's file, plain or compressed, so that any failure to read it is one clear line."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from isal.igzip_lib import IsalError
from xopen import xopen

from kbgraph.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

STDIN = "-"
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows puts first

_COMPRESSED = {".gz", ".bz2", ".zst", ".xz"}
_DAMAGED = (EOFError, lzma.LZMAError, zlib.error, IsalError, ZstdError)


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def extension(path: Path | str) -> str:
    """The extension under any compression: `csv` for `Brands.CSV.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix.lstrip(".")


@contextmanager
def open_binary(path: Path | str) -> Iterator[BinaryIO]:
    """Read a plain, gz, bz2, zst or xz file, or standard input for `-`."""
    name = display_name(path)
    try:
        with xopen(sys.stdin.buffer if str(path) == STDIN else path, "rb", threads=0) as file:
            yield file
    except _DAMAGED as error:
        raise InputError(f"{name} is cut short or damaged; get it again ({error})") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}") from error


@contextmanager
def open_text(path: Path | str, encoding: str = ENCODING) -> Iterator[TextIO]:
    """Like `open_binary`, as text. Lines keep their ends, of whichever kind."""
    with open_binary(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, newline="")
        except LookupError as error:
            raise InputError(f"Unknown encoding {encoding!r}; try cp1252 or utf-16") from error
        try:
            yield text
        except UnicodeError as error:
            raise InputError(
                f"{display_name(path)} is not {encoding.removesuffix('-sig')} text; "
                "save it as UTF-8, or name its encoding with --encoding"
            ) from error
