"""Whether two records with one id are of the same wiki."""

from typing import Literal

from kbgraph.graph.entities import Entity, part_of
from kbgraph.graph.ids import bare_id

Verdict = Literal["same", "other", "unsure"]

_UUID_LENGTH = 36


def same_wiki(theirs: Entity, ours: Entity) -> Verdict:
    """Real statement ids are unique, and an edit seldom changes them all and the label too."""
    new, old = _values(theirs), _values(ours)
    shared = new.keys() & old.keys()
    same_name = bool(labels_of(theirs) & labels_of(ours))
    other_name = bool(labels_of(theirs) and labels_of(ours)) and not same_name
    if any(len(key) > _UUID_LENGTH or (new[key] == old[key] and not other_name) for key in shared):
        return "same"
    if new and old and not shared:
        return "other" if other_name else "unsure"
    return "same" if same_name else "unsure"


def labels_of(entity: Entity) -> set[str]:
    return {term.value.text for term in entity.terms if part_of(term) == "label"}


def _values(entity: Entity) -> dict[str, str]:
    return {s.id: bare_id(s.value.text) for s in entity.statements if s.id}
