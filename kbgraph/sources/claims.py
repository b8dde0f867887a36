"""Choose entities by what they claim."""

from collections.abc import Iterable
from dataclasses import dataclass

from kbgraph.errors import InputError
from kbgraph.graph import Statement
from kbgraph.graph.ids import bare_id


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
            self.property in (statement.property, bare_id(statement.property))
            and statement.rank != "deprecated"
            and (
                not self.values
                or bare_id(statement.value.text) in self.values
                or statement.value.text in self.values
            )
            for statement in statements
        )
