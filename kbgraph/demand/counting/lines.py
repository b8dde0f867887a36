"""What is remembered of a log's lines: a fingerprint of each, and how far it has been counted."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from kbgraph.demand.logs.entries import LogEntry

LINE = np.dtype(
    [
        ("key", "<u8"),  # a hash of all that the line says but its count
        ("period", "<i8"),  # its time; or 0, UNTITLED or less: see `_period`
        ("is_total", "<i8"),  # whether it gives a count, which a later download may raise
        ("count", "<f8"),
        # Copies of a line in several logs share the rest.
        ("serial", "<i8"),  # the ledger's clock when it first came; negative if that is unknown
        ("counted", "<f8"),  # how much of its count is in the demand
        ("counted_at", "<i8"),  # in epoch seconds
        ("linked", "<i8"),  # the ledger's clock when it was last linked
    ]
)
SHARED_FIELDS = ["serial", "counted", "counted_at", "linked"]
UNTITLED = -1

LineRecords = NDArray[np.void]
LinePositions = NDArray[np.intp]
LineKeys = NDArray[np.uint64]


def fingerprint(entries: Iterable[LogEntry]) -> LineRecords:
    """The records of lines that have no serial yet."""
    return np.fromiter(map(_record, entries), LINE)


def pack(lines: LineRecords) -> bytes:
    """Each column as its differences, which are mostly 0 or 1 and so take next to no room."""
    compressor = zlib.compressobj(1)
    steps = (np.diff(lines[name].view("<i8"), prepend=0) for name in LINE.names or ())
    return b"".join([*(compressor.compress(step.tobytes()) for step in steps), compressor.flush()])


def unpack(packed: bytes) -> LineRecords:
    steps = np.frombuffer(zlib.decompress(packed), "<i8").reshape(LINE.itemsize // 8, -1)
    return np.cumsum(steps.T, axis=0, out=np.empty(steps.T.shape, "<i8")).view(LINE)[:, 0]


def copy_state(originals: LineRecords, lines: LineRecords, rows: LinePositions | slice) -> None:
    """Make these rows copies of the originals."""
    for name in SHARED_FIELDS:
        lines[name][rows] = originals[name]


def look_up(
    ordered: NDArray[np.generic], wanted: NDArray[np.generic]
) -> tuple[LinePositions, LinePositions]:
    """The positions of the wanted values that a sorted array holds, and their positions in it."""
    if not len(ordered):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    found = np.flatnonzero(ordered[places] == wanted)
    return found, places[found]


def _record(entry: LogEntry) -> tuple[float, ...]:
    key = _hash(f"{entry.query.strip()}\0{entry.at and float(entry.at)}\0{entry.details}")
    return key, _period(entry), entry.is_total, entry.times, 0, 0, 0, 0


def _period(entry: LogEntry) -> int:
    """Undated totals are of the period that their title names. Other undated lines have none."""
    if entry.at is not None:
        return max(int(entry.at), 1)
    if not entry.is_total:
        return 0
    return UNTITLED - (_hash(entry.title) >> 2 if entry.title else 0)


def _hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))
