"""Recognise the start of a log by its SHA-256, which needs no line of it parsed or remembered."""

import hashlib
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kbgraph.demand.logs.files import LONGEST_LINE, QueryLog
from kbgraph.sources.files import BOM, LINE_ENDS
from kbgraph.store.learned.demand import LogMark

_CHUNK = 1 << 20


class MarkedText(NamedTuple):
    """The characters `start:end` of a log are the text of a mark."""

    mark: LogMark
    start: int
    end: int


def marks_at_start(log: QueryLog, marks: Collection[LogMark]) -> tuple[list[MarkedText], bool]:
    """The marked texts that this log starts with, and whether the last, longest one cuts a line."""
    by_id, found, line_open = {mark.id: mark for mark in marks}, [], False
    digest, position, text = hashlib.sha256(), 0, ""
    with log.open() as file:
        for length in sorted({mark.length for mark in marks}):
            while position < length and (text := file.read(min(length - position, _CHUNK))):
                digest.update(text.encode())
                position += len(text)
            if position < length:
                break
            if mark := by_id.get(digest.hexdigest()):
                found.append(MarkedText(mark, 0, length))
                line_open = not text.endswith(LINE_ENDS)
        return found, line_open and bool(position > found[-1].end or file.read(1))


def marks_in_a_row(log: QueryLog, marks: Collection[LogMark]) -> Iterator[MarkedText]:
    """The marked texts that this log is joined from, with either line end. Each is found once."""
    unused = {mark.id: mark for mark in marks}
    lengths = {mark.length for mark in marks}
    longest = max(lengths, default=0)
    position, digests = 0, _digests_from(0)
    with log.open() as file:
        for line in log.pieces(file):
            position += len(line)
            text, matched = line.lstrip(BOM).rstrip("\r\n"), []
            whole_line = line.endswith(LINE_ENDS) or len(line) < LONGEST_LINE
            for digest in digests:
                # The marked text may have lacked its last line end.
                for piece in text, digest.line_end * whole_line:
                    digest.update(piece)
                    if digest.length in lengths and (mark := unused.pop(digest.id(), None)):
                        yield MarkedText(mark, digest.start, position)
                        matched.append(digest)
            if matched:
                # The text may go on to a longer mark, or another may start here.
                digests = [*dict.fromkeys([*digests[:2], *matched]), *_digests_from(position)]
            elif digests[-2].length > longest:
                return


class _RunningDigest:
    """The digest of the lines from `start` on, as they would be with the given line end."""

    def __init__(self, start: int, line_end: str) -> None:
        self.start, self.line_end, self.length = start, line_end, 0
        self._digest = hashlib.sha256()

    def update(self, text: str) -> None:
        self._digest.update(text.encode())
        self.length += len(text)

    def id(self) -> str:
        return self._digest.hexdigest()


def _digests_from(start: int) -> list[_RunningDigest]:
    return [_RunningDigest(start, "\n"), _RunningDigest(start, "\r\n")]
