"""Choose the classes that have a label: the commonest named ones, and those in the settings."""

import logging
from collections import Counter

from kbgraph.graph.derived.names import label_for
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.ids import split_id
from kbgraph.store.database import Database
from kbgraph.store.resources import statement

MOST_CLASSES = 100
# A query on a label should not break because two classes of about one size change places.
_INCUMBENT = 2
_UNNAMED = 200

log = logging.getLogger(__name__)


def choose_classes(
    db: Database, vocabulary: Vocabulary, *, recount: bool
) -> tuple[dict[str, str], list[str]] | None:
    """The labels by class, and the common classes that wait for a name; or None if as they were."""
    applied = vocabulary.applied
    waiting = applied.unnamed_classes
    if not (recount or (waiting and db.read("derived/any_named", ids=waiting)[0]["found"])):
        return None
    sizes, labels = _count(db, vocabulary)
    wanted, held = applied.wanted_classes if applied.direct else {}, applied.classes
    ranked = sorted(sizes, key=lambda k: (-sizes[k] * (_INCUMBENT if k in held else 1), len(k), k))
    # A key that is no wiki's id is a name in itself.
    named = [key for key in ranked if labels[key] or not split_id(key)]
    chosen = list(dict.fromkeys([*wanted, *named[:MOST_CLASSES]]))

    classes = {key: label for key, label in wanted.items() if label}
    for key in chosen:  # a label is fixed once it is from a name
        if key in held and key not in classes and held[key] != label_for(key, None, ()):
            classes[key] = held[key]
    for key in chosen:
        if key not in classes:
            classes[key] = label_for(key, labels.get(key), set(classes.values()))
    if lost := [label for key, label in held.items() if key not in classes and sizes[key]]:
        log.info(
            "No longer among the commonest classes: :%s. [graph] classes keeps one.",
            ", :".join(lost[:10]),
        )
    waiting = [key for key in ranked[:_UNNAMED] if split_id(key) and not labels[key]]
    return None if (classes, waiting) == (held, applied.unnamed_classes) else (classes, waiting)


def _count(db: Database, vocabulary: Vocabulary) -> tuple[Counter[str], dict[str, str | None]]:
    sizes: Counter[str] = Counter()
    labels = {}
    for key in vocabulary.instance_of if vocabulary.applied.direct else ():
        if edge_type := vocabulary.properties[key].type:
            # Only a type in the text can use its index. It holds no backtick: see `names`.
            cypher = statement("derived/class_sizes").replace(
                "INSTANCE_OF", f"`{edge_type.replace('`', '')}`"
            )
            for class_id, label, size in db.stream(cypher, {"property": key}, write=False):
                sizes[class_id] += size
                labels[class_id] = label
    return sizes, labels
