"""What the files of one snapshot hold, read and checked."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from typing import Self

from kbgraph.graph import Reading


class Contents(ABC):
    """Gives one reading for each of its `ids`, as often as it is iterated. Close it after use."""

    trimmed = False  # whether `Keep` has a say in it
    ids: set[str]
    links: set[str]  # the attributes of a table whose values are entities
    skipped: Counter[str]  # what was left out, by kind

    @abstractmethod
    def __iter__(self) -> Iterator[Reading]: ...

    @abstractmethod
    def close(self) -> None:
        """Give back the temporary disk space."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
