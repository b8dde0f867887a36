"""Turn a stranger's label into a type, a key or a class label: letters, digits and underscores."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from itertools import count

from kbgraph.graph.derived.vocabulary import Property
from kbgraph.graph.ids import split_id
from kbgraph.graph.iri_names import is_iri, local_name, vocabulary_of

RETIRED_DIRECT = "RETIRED_DIRECT"
OUR_TYPES = frozenset({
    "ATTRIBUTE", "DEPRECATED_ATTRIBUTE", "SUPPRESSED_ATTRIBUTE", "RETIRED_ATTRIBUTE",
    RETIRED_DIRECT, "MERGED_INTO", "CHANGED", "IN_RUN", "IN_TOPIC", "HAS_CONFLICT",
})  # fmt: skip
OUR_LABELS = frozenset({
    "Entity", "Tracked", "Gone", "Value", "RetiredValue", "Property", "Topic", "Change", "Run",
    "Conflict", "Model", "Log", "Story", "Scene", "StoryThing", "Suggestion",
    "Kbgraph", "KbgraphLease", "KbgraphUndo", "KbgraphJournal", "KbgraphSource", "KbgraphQuestion",
    "KbgraphTopics",
})  # fmt: skip
OUR_KEYS = frozenset({
    "property", "name", "rank", "best", "origin", "statement_id", "qualifiers", "references",
    "kbgraph_derived", "kbgraph_from", "caption", "start_year", "end_year", "year", "ended",
    "ended_by", "subject",
})  # fmt: skip

START, END, WHEN = "start_time", "end_time", "point_in_time"
TIME_KEYS = (START, END, WHEN)
_RESERVED_KEYS = OUR_KEYS.union(TIME_KEYS)
_LONGEST = 100
_PREFIXED_CLASS = re.compile(r"[a-z]+:[A-Z]\w*")  # as a table writes one: `schema:Person`
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def is_named(prop: Property) -> bool:
    """A wiki's property goes by its id until its label is known. Any other's id is its name."""
    return bool(prop.label and prop.label != prop.id) or split_id(prop.id) is None


def type_for(prop: Property, taken: Container[object]) -> str:
    return _free(_spell_type, name_of(prop.id, prop.label), prop.id, OUR_TYPES, taken)


def key_for(prop: Property, taken: Container[object]) -> str:
    name = name_of(prop.id, prop.label)
    return _free(lambda words: _spell_type(words).lower(), name, prop.id, _RESERVED_KEYS, taken)


def label_for(class_id: str, label: str | None, taken: Container[object]) -> str:
    def spell(words: list[str]) -> str:
        return "".join(word[0].upper() + word[1:] for word in words)

    return _free(spell, name_of(class_id, label), class_id, OUR_LABELS, taken)


def name_of(key: str, label: str | None) -> str:
    if label and label != key:
        return label
    return _CAMEL.sub(" ", local_name(key) if _has_namespace(key) else key)


def _has_namespace(key: str) -> bool:
    return is_iri(key) or (not split_id(key) and _PREFIXED_CLASS.fullmatch(key) is not None)


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text[:_LONGEST])
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def _spell_type(words: list[str]) -> str:
    return "_".join(words).upper()


def _free(
    spell: Callable[[list[str]], str],
    name: str,
    key: str,
    ours: Container[str],
    taken: Container[object],
) -> str:
    """The plain name, or else that with the wiki's id, its vocabulary or a number after it."""

    def endings() -> Iterator[list[str]]:
        yield []
        if split_id(key):
            yield _words(key)
        elif _has_namespace(key):
            yield _words(vocabulary_of(key))
        yield from ([str(number)] for number in count(2))

    words = _words(name) or _words(key) or ["unnamed"]
    spelt = (spell(words + ending) for ending in endings())
    # Cypher takes a name that starts with a digit only in backticks.
    names = (text if text[0].isalpha() else f"_{text}" for text in spelt)
    return next(text for text in names if text not in ours and text not in taken)
