"""What `sync` needs of a source. Implement this to keep a source of your own fresh."""

from collections.abc import Iterator, Mapping
from typing import Protocol, runtime_checkable

from kbgraph.graph import Reading


@runtime_checkable
class Source(Protocol):
    """A source of your own, to give to `load` and `sync`."""

    @property
    def name(self) -> str:
        """Owns the statements that come from this source."""

    def fetch(self, known: Mapping[str, int | None]) -> Iterator[Reading]:
        """Say what became of each id, given the revision that we hold of it, if any.

        Yield `Entity`, `Unchanged`, or `Gone` where the source confirms a deletion or a merge.
        Yield nothing for an id in doubt: it stays as it is. To stop at a quota and keep what
        was yielded, raise `StoppedEarly`.
        """
