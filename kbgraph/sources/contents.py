"""What the files of one snapshot hold, read and checked."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property
from typing import Self

from kbgraph.graph import Reading
from kbgraph.sources.broken import BrokenLines


class Contents(ABC):
    """Gives one reading for each of its `ids`, as often as it is iterated. Close it after use."""

    trimmed = False  # whether `Keep` has a say in it
    is_rdf = False
    ids: set[str]
    links: set[str]  # the attributes of a table whose values are entities
    skipped: Counter[str]  # what was left out, by kind
    read_anew = False  # whether release 0.1.0 took the same files to say something else
    read_as = ""  # how, for the user: "Turtle", or "CSV with a row for each entity"

    @cached_property
    def broken(self) -> BrokenLines:
        return BrokenLines()

    @cached_property
    def names(self) -> dict[str, str]:
        """The labels of entities that it only mentions."""
        return {}

    @cached_property
    def datatypes(self) -> dict[str, str]:
        """Of the properties, where it knows them before it is iterated."""
        return {}

    @abstractmethod
    def __iter__(self) -> Iterator[Reading]: ...

    def among(self, ids: Set[str]) -> Iterator[Reading]:
        return (reading for reading in self if reading.id in ids)

    @abstractmethod
    def close(self) -> None:
        """Give back the temporary disk space."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
