"""Sort the files of a call into snapshots, by the dates in their names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import xxhash

from kbgraph.errors import InputError
from kbgraph.sources.dates import name_date, series_of
from kbgraph.sources.files import STDIN, extension, open_binary, read_start
from kbgraph.sources.formats import FORMATS

_WRAPPERS = (".xlsx", ".xlsm", ".zip")
_TRIPLES = re.compile(rb"[^\t\n]+\t[^\t\n]+\t[^\t\n]*(\n|$)")

# What browsers and file managers add to the name of a second copy.
_COPY = re.compile(r"(?i)( ?\((\d+|copy)\)|( -)? copy( \d+| \(\d+\))?)(?=(\.[a-z0-9]+)+$)")


@dataclass(frozen=True)
class Snapshot:
    """Files that together say what a source held at one time."""

    date: datetime | None
    paths: list[Path]
    names: Path | None = None
    until: datetime | None = None  # it was made before this: a day's name does not give the hour
    left_out: Sequence[str] = ()  # the other files that were there, each with the reason


def find_snapshots(paths: Iterable[Path | str]) -> list[Snapshot]:
    """Group files, and those in folders, by the date in their names. Undated ones come last."""
    found: dict[Path, Path | None] = {}  # each file, with its folder's names file
    left_out: dict[Path, str] = {}
    given = list(map(Path, paths))
    for path in given:
        if str(path) != STDIN and not path.exists():
            raise InputError(f"There is no file or folder {path}; check the path")
        found = (_list_folder(path, left_out) if path.is_dir() else {path: None}) | found
    dates = {path: name_date(path, alone=len(found) == 1) for path in _without_copies(found)}
    left_out |= dict.fromkeys(found.keys() - dates.keys(), "a second copy")
    notes = [f"{path.name} ({why})" for path, why in sorted(left_out.items()) if path not in dates]
    # Folders that are given side by side may be snapshots themselves.
    folders = {
        path: name_date(path, alone=True) for path in given if len(given) > 1 and path.is_dir()
    }
    dates = {path: date or folders.get(path.parent) for path, date in dates.items()}
    by_start = defaultdict(list)
    for path, date in dates.items():
        by_start[date.start if date else None].append(path)
    starts = sorted(filter(None, by_start))
    snapshots = []
    for start in [*starts, None] if None in by_start else starts:
        files = sorted(by_start[start])
        # A day's snapshot is older than one from later that day.
        ends = [date.end for date in map(dates.get, files) if date]
        ends += [later for later in starts if start and later > start][:1]
        names = next(filter(None, map(found.get, files)), None)
        snapshots.append(Snapshot(start, files, names, min(ends, default=None), notes))
    return snapshots


def current(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """The newest files of each series, newest first: `people_2026-02.csv`, `towns_2026-01.csv`."""
    seen: set[str] = set()
    found = []
    for snapshot in reversed(snapshots):
        if paths := [path for path in snapshot.paths if series_of(path) not in seen]:
            found.append(replace(snapshot, paths=paths))
        seen.update(map(series_of, snapshot.paths))
    return sorted(found, key=_made_by, reverse=True) if len(found) > 1 else found


def _made_by(snapshot: Snapshot) -> float:
    if snapshot.until:
        return snapshot.until.timestamp()
    return max(
        (path.stat().st_mtime for path in snapshot.paths if path.is_file()), default=math.inf
    )


def _list_folder(folder: Path, left_out: dict[Path, str]) -> dict[Path, Path | None]:
    # Systems and office programs leave hidden companions with the same extension.
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$"))]
    files = _data_files([path for path in entries if path.is_file()])
    for path in set(entries) - set(files):
        left_out[path] = "a folder" if path.is_dir() else "not named as a data file"
        if extension(path) in FORMATS and path.is_file():
            left_out[path] = "it has another file's name"
    names = next((path for path in files if path.name.lower().startswith("names.")), None)
    files = [path for path in files if not _original(path).name.lower().startswith("names.")]
    if not files:
        raise InputError(f"{folder} holds no file ending in {', '.join(FORMATS)}; check the path")
    dates = {path: name_date(path, alone=len(files) == 1) for path in files}
    series = {series_of(path) for path, date in dates.items() if date}
    starts_dated = any(date and path.name[0].isdigit() for path, date in dates.items())
    # Beside `export_2026-01-01.csv`, `export.csv` is one more of its kind, but `awards.csv` is not.
    for path in [path for path, date in dates.items() if not date]:
        if starts_dated or series_of(path) in series:
            left_out[path] = "it has no date, unlike the rest"
            files.remove(path)
    return dict.fromkeys(files, names)


def _data_files(files: list[Path]) -> list[Path]:
    """Those of a known extension or, where there are none, those that start like triples."""
    known = [path for path in files if extension(path) in FORMATS]
    # A workbook or a zip beside a file of its own name is what that was saved or unpacked from.
    plain = {_stem(path) for path in known if path.suffix.lower() not in _WRAPPERS}
    known = [p for p in known if p.suffix.lower() not in _WRAPPERS or _stem(p) not in plain]
    return known or [path for path in files if _TRIPLES.match(read_start(path))]


def _stem(path: Path) -> str:
    name = path.name.lower()
    return (
        name[: name.rfind(f".{extension(path)}")]
        if f".{extension(path)}" in name
        else path.stem.lower()
    )


def _without_copies(files: Iterable[Path]) -> list[Path]:
    """Leave out `a (1).csv` beside `a.csv`. If they differ, nobody can say which is meant."""
    originals = {_original(path): path for path in sorted(files, key=lambda p: p == _original(p))}
    kept = []
    for path in files:
        original = originals[_original(path)]
        if path == original or original != _original(path):  # `a (1)` and `a (2)` may be parts
            kept.append(path)
        elif _lines_digest(path) != _lines_digest(original):
            raise InputError(
                f"{path} looks like a second copy of {original.name}, but they differ; "
                "remove one, or name each for its own date"
            )
    return kept


def _original(path: Path) -> Path:
    return path.parent / _COPY.sub("", path.name)


def _lines_digest(path: Path) -> int:
    """Equal for the same lines in any order, and with any line ends."""
    with open_binary(path) as file:
        lines = iter(lambda: file.readline(2**20), b"")
        return sum(xxhash.xxh3_64_intdigest(line.strip()) for line in lines if line.strip())
