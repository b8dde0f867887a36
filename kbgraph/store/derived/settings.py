"""Refuse what [graph] cannot have, and say which of its entries do nothing."""

import logging
from collections.abc import Iterator, Mapping

from more_itertools import duplicates_everseen

from kbgraph.errors import InputError
from kbgraph.graph.derived.names import OUR_LABELS, OUR_TYPES
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.settings.graph import GraphSettings
from kbgraph.store.database import Database
from kbgraph.store.derived.classes import count_classes

log = logging.getLogger(__name__)


def wanted_classes(graph: GraphSettings) -> dict[str, str]:
    classes = graph.classes if isinstance(graph.classes, dict) else dict.fromkeys(graph.classes, "")
    if ours := OUR_TYPES & set(graph.types.values()) | OUR_LABELS & set(classes.values()):
        raise InputError(f"kbgraph uses the name {min(ours)} itself. Give another under [graph].")
    return classes


def report_idle_settings(db: Database, vocabulary: Vocabulary) -> None:
    """These are no errors, since a later load may bring what they name."""
    for notice in _notices(db, vocabulary):
        log.warning("[graph] %s.", notice)


def _notices(db: Database, vocabulary: Vocabulary) -> Iterator[str]:
    applied = vocabulary.applied
    for setting, keys in (("types", applied.types), ("roles", applied.wanted_roles)):
        if unknown := sorted(keys.keys() - vocabulary.properties.keys()):
            yield f"{setting}: no property has the id {_listed(unknown)} yet"
    if not applied.direct and (applied.types or applied.wanted_classes):
        yield "types and classes do nothing while direct is false"
    elif applied.wanted_classes:
        sizes, _ = count_classes(db, vocabulary)
        if empty := [key for key in applied.wanted_classes if not sizes[key]]:
            yield f"classes: no entity is an instance of {_listed(empty)} yet"
    yield from _shared("types", applied.types)
    yield from _shared("classes", applied.wanted_classes)


def _shared(setting: str, names: Mapping[str, str]) -> Iterator[str]:
    for name in sorted(set(duplicates_everseen(filter(None, names.values())))):
        keys = [key for key in names if names[key] == name]
        yield f"{setting}: :{name} stands for each of {_listed(keys)}"


def _listed(keys: list[str]) -> str:
    return ", ".join(repr(key[:100]) for key in keys[:10])
