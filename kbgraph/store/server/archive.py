"""The backup file: a zip of Neo4j's dump, the models and the settings, or a bare dump."""

import os
import shutil
import zipfile
from pathlib import Path, PureWindowsPath

from kbgraph.disk import replacing
from kbgraph.errors import InputError
from kbgraph.settings import FILE_NAME

DUMP = "neo4j.dump"
MODELS = "models"


def pack(file: Path, dump: Path, home: Path) -> None:
    models = sorted((home / MODELS).rglob("[!.]*"))
    # The dump is compressed already, and weights hardly shrink.
    with (
        replacing(file, private=True) as draft,
        zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
    ):
        archive.write(dump, DUMP)
        for path in filter(Path.is_file, [home / FILE_NAME, *models]):
            archive.write(path, path.relative_to(home).as_posix())


def unpack(file: Path, folder: Path) -> None:
    """Lay the parts out in an empty folder. Only a bare dump leaves it with no `models`."""
    with file.open("rb") as source:
        is_zip = source.read(2) == b"PK"
    if not is_zip:
        shutil.copyfile(file, folder / DUMP)
        return
    (folder / MODELS).mkdir(mode=0o700)
    try:
        with zipfile.ZipFile(file) as archive:
            _check(archive.infolist(), file.stat().st_size)
            for member in archive.infolist():
                if not member.is_dir():
                    with (
                        archive.open(member) as part,
                        replacing(folder / member.filename, private=True) as draft,
                        draft.open("wb") as target,
                    ):
                        shutil.copyfileobj(part, target)
    except (zipfile.BadZipFile, EOFError, RuntimeError, ValueError) as error:
        raise not_a_backup(file, f"{error}.") from error


def not_a_backup(file: Path, cause: object) -> InputError:
    return InputError(f"{file} is not a whole backup; the graph is kept. {cause}")


def _check(members: list[zipfile.ZipInfo], size: int) -> None:
    for member in members:
        name = member.filename
        # Read as on Windows, where both kinds of slash divide a path.
        parts = PureWindowsPath(name).parts
        in_models = name.startswith(f"{MODELS}/") and os.pardir not in parts and ":" not in name
        if not (in_models or name in (DUMP, FILE_NAME)):
            raise ValueError(f"It holds {name[:80]!r}, which is no part of a home")
        if member.compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"Its {name[:80]!r} is compressed, as `db backup` never does")
    if sum(member.file_size for member in members) > size:
        raise ValueError("Its parts are larger than the file")
    if DUMP not in (member.filename for member in members):
        raise ValueError(f"It holds no {DUMP}")
