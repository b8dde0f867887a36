"""What a load or sync reports."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from kbgraph.errors import KbgraphError, StoppedEarly
from kbgraph.phrases import counted
from kbgraph.workspace import Row


@dataclass
class Outcome:
    """What a load or sync did, or in a dry run would do.

    `counts` has the numbers of entities that were `new`, `changed`, `unchanged` and so on, and of
    the edits that `add`, `replace` and `remove`. A sync also lists its `edits`.
    """

    source: str
    as_of: datetime
    run: int | None = None
    counts: dict[str, int] = field(default_factory=dict)  # of entities, and of edits by operation
    edits: list[Row] = field(default_factory=list)  # a load only counts its edits
    doubtful: list[Row] = field(default_factory=list)  # possible renames, left apart
    way: str = "file"  # how changes were found: file, revision checks or recent changes
    requests: int = 0
    bytes: int = 0
    read_as: str = ""  # which files were read, and how
    preview: list[Row] = field(default_factory=list)  # the first entities, in a load's dry run
    has_new_names: bool = False  # its files label mentions otherwise than at the last reading
    set_name: str | None = None  # of the set that a load is remembered as
    unanswered: dict[str, str] = field(default_factory=dict)  # by id, why a site gave no answer
    stopped: str | None = None  # why it ended early, with its work kept

    @property
    def compared(self) -> int:
        return self.counts["changed"] + self.counts["unchanged"]

    @property
    def passed_over(self) -> int:
        """How many tracked entities the source lacks, has older, or only names."""
        return sum(self.counts.get(why, 0) for why in ("not_seen", "older", "partial"))

    def require_success(self) -> None:
        """Raise unless it ran to its end, and could check something."""
        if self.stopped:
            raise StoppedEarly(self.stopped)
        if self.compared or self.counts["new"]:
            return
        if self.unanswered:
            ((why, _),) = Counter(self.unanswered.values()).most_common(1)
            raise KbgraphError(
                f"Nothing could be checked: {self.source!r} gave no answer ({why}). Nothing is "
                "removed for that; check the address, or run again later."
            )
        if self.passed_over:
            raise KbgraphError(
                f"Nothing could be checked: the source lacks the "
                f"{counted(self.passed_over, 'entity')} of {self.source!r}, has them older than "
                "the graph, or only names them. Check that it is the right one, and whole."
            )

    def summary(self) -> dict[str, Any]:
        head = {"run": self.run, "source": self.source, "as_of": self.as_of}
        live = {"way": self.way, "requests": self.requests, "bytes": self.bytes}
        return head | self.counts | (live if self.way != "file" else {})
