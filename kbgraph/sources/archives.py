"""The one file in a zip."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from kbgraph.errors import InputError

ZIP_START = b"PK\x03\x04"
# Tables shrink 3 to 50 times, and bombs about 1,000 times.
MAX_PACKING, ANY_PACKING_BYTES = 200, 20 * 2**20

_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_NOTES = ("readme", "licence", "license")


def only_member(name: str, archive: ZipFile) -> ZipInfo | None:
    """None for a workbook, which is a zip too."""
    if _OFFICE_PARTS & set(archive.namelist()):
        return None
    files = [info for info in archive.infolist() if _is_data(info)]
    files = [info for info in files if not _base(info).startswith(_NOTES)] or files
    if len(files) != 1:
        listed = ", ".join(info.filename for info in files[:5])
        raise InputError(
            f"{name} holds {len(files):,} files ({listed[:200]}); unpack it, and give one"
        )
    if files[0].flag_bits & 1:
        raise InputError(f"{name} has a password; unpack it first")
    check_packing(name, files)
    return files[0]


def check_packing(name: str, members: Sequence[ZipInfo]) -> None:
    """A member is never unpacked beyond the size that it states, so that size can be trusted."""
    size = sum(member.file_size for member in members)
    if size > max(ANY_PACKING_BYTES, MAX_PACKING * sum(m.compress_size for m in members)):
        raise InputError(
            f"{name} would unpack to {size // 2**20:,} MB, over {MAX_PACKING} times its size; "
            "if you trust it, unpack it or save it as CSV first"
        )


def _base(info: ZipInfo) -> str:
    return PurePosixPath(info.filename).name.lower()


def _is_data(info: ZipInfo) -> bool:
    is_hidden = _base(info).startswith(".") or info.filename.startswith("__MACOSX/")
    return not (is_hidden or info.filename.endswith("/"))
