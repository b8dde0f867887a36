"""The sets that a source has been loaded by, and what the user has taken out of it."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from kbgraph.graph.paths import Paths


class Definition(Struct, frozen=True, omit_defaults=True):
    ids: tuple[str, ...] = ()
    sparql: str = ""
    claims: tuple[str, ...] = ()
    follow: tuple[str, ...] = ()
    depth: int | None = None


def followed(definitions: Iterable[Definition]) -> set[str]:
    """The properties on their paths."""
    return Paths(path for each in definitions for path in each.follow).properties


class Subset(Struct, frozen=True, omit_defaults=True):
    definition: Definition
    selected: frozenset[str] = frozenset()  # by its query or claims, when they were last run
    members: frozenset[str] = frozenset()
    left: frozenset[str] = frozenset()  # members once, and still in the graph


class Subsets(Struct, frozen=True, omit_defaults=True):
    """All those of one source."""

    by_name: dict[str, Subset] = {}
    borrowed: frozenset[str] = frozenset()  # tracked for their own sake, whatever set they are in

    @property
    def members(self) -> set[str]:
        return {key for subset in self.by_name.values() for key in subset.members}

    @property
    def left(self) -> set[str]:
        """Those that nothing keeps any longer."""
        left = {key for subset in self.by_name.values() for key in subset.left}
        return left - self.members - self.borrowed


class SetsPatch(Struct, frozen=True, omit_defaults=True):
    """A change to a source's sets. A run keeps the one that takes its own back."""

    sets: Mapping[str, Subset | None] = {}
    barred: dict[str, bool] = {}  # whether the id is untracked for good
