"""When and how a source gives an entity."""

from typing import NamedTuple

from kbgraph.graph.keep import Keep


class Edition(NamedTuple):
    at: int
    until: int | None = None  # a file was made before this. None for a source that is asked
    version: int = 0  # of its files
    keep: Keep | None = None  # what it was trimmed to
    complete: bool = False
    reread_otherwise: bool = False  # the same files, by other columns or in another encoding
    is_rdf: bool = False
    tops_up_live: bool = False  # a dump, which cannot vouch for a wiki that is followed live

    @property
    def from_file(self) -> bool:
        return self.until is not None

    @property
    def selection(self) -> int:
        return self.keep.digest if self.keep else 0
