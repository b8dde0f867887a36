"""The broken lines of a snapshot's files. A few are skipped and reported; many refuse the file.

A reader calls `skip` for each, and `end_file` after each file. What is in `touched` then loses
nothing that the graph has of it.
"""

import logging

from kbgraph.errors import InputError
from kbgraph.phrases import counted

FEW = 5  # so many pass in a file of any size
SHARE = 0.01  # of a file's lines; beyond the few, so many pass
_NAMED = 3
_HOPELESS = 10_000

log = logging.getLogger(__name__)


class BrokenLines:
    def __init__(self) -> None:
        self.count = 0
        self.touched: set[str] = set()
        self.untraced = False  # whether a line's entity is unknown, so that absence proves nothing
        self._named: list[str] = []
        self._in_file = 0
        self._first_in_file = ""

    def skip(
        self,
        file: str,
        line: int,
        why: str,
        *entities: str,
        traced: bool = True,
        unit: str = "line",
    ) -> None:
        """Count a line, and mark its entities. Where the line does not say whose it is, give
        those of the lines around it, with `traced=False`."""
        self.count += 1
        self._in_file += 1
        self.touched.update(entities)
        self.untraced |= not (entities and traced)
        fault = f"{file}, {unit} {line}: {why}"
        self._first_in_file = self._first_in_file or fault
        if len(self._named) < _NAMED:
            self._named.append(fault)
        if self._in_file > max(_HOPELESS, line / 2):  # the rest need not be read
            self.end_file(line)

    def end_file(self, lines: int) -> None:
        """Refuse the file if too many of its lines, or triples or records, were broken."""
        broken, first = self._in_file, self._first_in_file
        self._in_file, self._first_in_file = 0, ""
        if broken > max(FEW, SHARE * lines):
            raise InputError(
                f"{first}. In all {broken:,} of {lines:,} lines are broken, "
                f"and at most {FEW} or {SHARE:.0%} are skipped; mend or remove them"
            )
        if broken and broken >= lines:
            raise InputError(first)

    def add(self, other: "BrokenLines") -> None:
        self.count += other.count
        self.touched |= other.touched
        self.untraced |= other.untraced
        self._named = (self._named + other._named)[:_NAMED]

    def warn(self, *, touching: bool = True) -> None:
        if self.count:
            log.warning("%s", self.report(touching=touching))

    def report(self, *, touching: bool = True) -> str:
        """One line for the user, or nothing."""
        if not self.count:
            return ""
        more = f"; and {self.count - _NAMED:,} more" if self.count > _NAMED else ""
        lines = counted(self.count, "broken line")
        kept = ", whose entities keep what they had" if touching else ""
        return f"Skipped {lines}{kept}: {'; '.join(self._named)}{more}."
