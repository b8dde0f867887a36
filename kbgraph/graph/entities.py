"""Entities, and the other things that a source can say about an id."""

import re
from functools import lru_cache
from typing import Literal

import msgspec

from kbgraph.graph.values import Value

Rank = Literal["preferred", "normal", "deprecated"]

# Neo4j's range index refuses keys near 8 kB, and a character takes up to 4 bytes.
MAX_KEY_LENGTH = 1000

STATEMENTS = "statements"
DAMAGED = "damaged"  # among an entity's `omits`: a broken line may have held any of its facts

_TERM = re.compile(r"(label|description|alias|summary)(@.+)?|sitelink@.+|popularity")
_ID = re.compile(r"[QP][1-9][0-9]*")


class Statement(
    msgspec.Struct, frozen=True, order=True, array_like=True, omit_defaults=True, gc=False
):
    """One claim about an entity. Qualifiers and references are canonical JSON, or empty."""

    property: str
    value: Value
    id: str = ""
    rank: Rank = "normal"
    qualifiers: str = ""
    references: str = ""


class Entity(msgspec.Struct, tag=True, array_like=True, gc=False):
    """An entity as one source has it. The order of its terms and statements means nothing.

    A term is a statement of kind `text` whose property is a term's name, such as `label`,
    `alias@de` or `sitelink@enwiki`.
    """

    id: str
    terms: list[Statement] = []
    statements: list[Statement] = []
    revision: int | None = None
    # Of the properties that it uses, and its own if it is one. Never compared: the API gives
    # datatypes and stored revisions do not.
    datatypes: dict[str, str] = {}
    # A newer revision exists, and waits out the vandalism hold-back.
    held_back: int | None = None
    # The parts that it says nothing of, which a sync leaves alone: `statements`, `label`, `alias`…
    omits: tuple[str, ...] = ()
    # The revision that we hold, if a live wiki confirms that it has taken that one away.
    withdrawn: int | None = None
    modified: int | None = None  # when the source last edited it, in epoch seconds
    # The ETag or Last-Modified of a site's reply, for asking whether it has changed.
    validator: str = ""
    record: str = ""  # the hash of its text in a file, by which a later sync can pass over it

    @property
    def facts(self) -> list[Statement]:
        return self.terms + self.statements


class Unchanged(msgspec.Struct, tag=True, array_like=True):
    """The source has nothing newer to give than the revision that we hold."""

    id: str
    held_back: int | None = None


class Gone(msgspec.Struct, tag=True, array_like=True):
    """The source confirms that the entity was deleted, or merged into another."""

    id: str
    merged_into: str | None = None


Reading = Entity | Unchanged | Gone


@lru_cache(20_000)
def is_term(attribute: str) -> bool:
    return _TERM.fullmatch(attribute) is not None


def text_terms(
    language: str, kinds: tuple[str, ...] = ("summary", "description", "label")
) -> list[str]:
    """The terms that can serve as an entity's text, the best first."""
    return [term for kind in kinds for term in (f"{kind}@{language}", kind)]


def part_of(fact: Statement) -> str:
    """STATEMENTS, or the kind of term, such as `label` or `sitelink`."""
    return fact.property.partition("@")[0] if is_term(fact.property) else STATEMENTS


def is_id(text: str) -> bool:
    """Whether the text is a Wikibase item or property id."""
    return _ID.fullmatch(text) is not None
