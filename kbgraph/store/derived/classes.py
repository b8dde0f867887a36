"""Class labels: for the commonest named classes, and those in the settings."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from more_itertools import sliced

from kbgraph.graph.derived.names import label_for
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.ids import split_id
from kbgraph.graph.stored import PIN
from kbgraph.store.database import Database, Transaction
from kbgraph.store.lease import Lease
from kbgraph.store.read.in_use import read_by_name

MOST_CLASSES = 100
# A query on a label should not break because two classes of about one size change places.
_INCUMBENT = 2
_UNNAMED = 200
_PAGE = 10_000

log = logging.getLogger(__name__)


def choose_classes(
    db: Database, vocabulary: Vocabulary, *, recount: bool
) -> tuple[dict[str, str], list[str]] | None:
    """The labels by class, and the common classes that wait for a name; or None if as they were."""
    applied = vocabulary.applied
    waiting, resettled = applied.unnamed_classes, applied.chosen_for != applied.wanted_classes
    recount |= resettled
    if not (recount or (waiting and db.read("derived/any_named", ids=waiting)[0]["found"])):
        return None
    sizes, labels = count_classes(db, vocabulary)
    wanted = applied.wanted_classes if applied.direct else {}
    # What the settings gave goes with them, and what they now give to another class goes too.
    outdated = {key for key, _ in applied.chosen_for.items() - wanted.items()}
    given = set(wanted.values())
    held = {k: v for k, v in applied.classes.items() if k not in outdated and v not in given}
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
    for key, label in classes.items():
        plain = label_for(key, labels.get(key), ())
        if label != applied.classes.get(key) and not wanted.get(key) and label != plain:
            log.warning("The class %r is :%s, since :%s is taken.", key[:60], label, plain)
    if lost := [label for key, label in held.items() if key not in classes and sizes[key]]:
        log.info(
            "No longer among the commonest classes: :%s. [graph] classes keeps one.",
            ", :".join(lost[:10]),
        )
    waiting = [key for key in ranked[:_UNNAMED] if split_id(key) and not labels[key]]
    unchanged = (classes, waiting) == (applied.classes, applied.unnamed_classes)
    return None if unchanged and not resettled else (classes, waiting)


def count_classes(
    db: Database, vocabulary: Vocabulary
) -> tuple[Counter[str], dict[str, str | None]]:
    """The sizes and the names of the commonest classes, and of the wanted ones."""
    sizes: Counter[str] = Counter()
    labels, wanted = {}, list(vocabulary.applied.wanted_classes)
    for key in vocabulary.instance_of if vocabulary.applied.direct else ():
        if (prop := vocabulary.properties.get(key)) and prop.type:
            rows = read_by_name(db, "derived/class_sizes", prop.type, property=key, wanted=wanted)
            for class_id, label, size in rows:
                sizes[class_id] += size
                labels[class_id] = label
    return sizes, labels


def read_members(
    db: Database, vocabulary: Vocabulary, classes: Collection[str]
) -> dict[str, list[str]]:
    """By entity, those of these classes that it is an instance of."""
    by_id, properties = dict.fromkeys(classes, True), vocabulary.instance_of
    return dict(db.read("derived/members", classes=by_id, properties=properties, pin=PIN)[0][0])


def label_members(
    db: Database, vocabulary: Vocabulary, classes: Collection[str], lease: Lease
) -> None:
    """For classes that had no label."""

    def write(page: Sequence[object], tx: Transaction) -> None:
        lease.renew(tx)
        tx.run("write/derived_new_labels", rows=page)

    labels = vocabulary.applied.classes
    members = read_members(db, vocabulary, classes) if classes else {}
    rows = [[key, list({labels[each] for each in its})] for key, its in members.items()]
    for page in sliced(rows, _PAGE):
        db.transact(partial(write, page))
