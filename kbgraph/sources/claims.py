"""Choose entities by what they claim."""

from collections.abc import Iterable
from dataclasses import dataclass

from kbgraph.errors import InputError
from kbgraph.graph import Statement


@dataclass(frozen=True)
class Claim:
    """`P31=Q5,Q6` asks for either value, and `P569` for any."""

    property: str
    values: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Claim":
        name, equals, rest = text.partition("=")
        values = frozenset(filter(None, map(str.strip, rest.split(","))))
        if not name.strip() or (equals and not values):
            raise InputError(f"Write the claim {text!r} like P31=Q5, P31=Q5,Q6 or P569")
        return cls(name.strip(), values)

    def is_made_by(self, statements: Iterable[Statement]) -> bool:
        return any(
            statement.property == self.property
            and statement.rank != "deprecated"
            and (not self.values or statement.value.text in self.values)
            for statement in statements
        )
