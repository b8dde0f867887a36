"""For sources with no stable ids: find the keys that vanished as another, much alike, appeared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import Any, Literal, NamedTuple

from kbgraph.graph import Entity, is_id, is_term
from kbgraph.graph.writes import EntityWrite
from kbgraph.sources.contents import Contents
from kbgraph.store.database import Database
from kbgraph.store.read.entities import held_ids, read_entities

LISTED_AGREEMENT, SURE_AGREEMENT = 0.5, 0.66
SURE_LIKENESS = 0.6
_COMMON = 50  # a fact that more vanished entities share than this suggests no pair

# Q42, 1234, SKU-0042, a UUID: two of these are two things, however alike they look.
_ID_SHAPED = re.compile(r"\S*\d\S*")
# Initials, numbers and generations are what tell namesakes apart.
_TELLING = re.compile(r"[^\W\d_]|\w*\d\w*|[ivx]+|jr|sr|junior|senior|elder|younger")

Fact = tuple[str, str]


class Pair(NamedTuple):
    kind: Literal["entity", "attribute"]
    old: str
    new: str
    agreement: float  # the share of their statements that they have in common
    doubt: str | None

    @property
    def sure(self) -> bool:
        return self.doubt is None

    def row(self) -> dict[str, Any]:
        return self._asdict() | {"doubt": self.doubt or "likely; --key name would rename it"}


def entity_pairs(db: Database, origin: str, contents: Contents, redo_undone: bool) -> list[Pair]:
    names = {key for key in contents.ids if not _ID_SHAPED.fullmatch(key)}
    tracked = set(held_ids(db, origin)) if names else set()
    missing = [key for key in tracked - contents.ids if not _ID_SHAPED.fullmatch(key)]
    if not (missing and (names := names - tracked)):
        return []
    stored = read_entities(db, missing)
    vanished = {key: _facts(entity.copy(origin)) for key, entity in stored.items()}
    appeared = {e.id: _facts(e) for e in contents.among(names) if isinstance(e, Entity)}
    pairs = list(_pairs("entity", vanished, appeared))
    taken = read_entities(db, [pair.new for pair in pairs])
    shared = {pair: vanished[pair.old] & appeared[pair.new] for pair in pairs if pair.sure}
    ordinary = _shared_with_others(shared, contents)

    def doubt(pair: Pair) -> str | None:
        states, other = stored[pair.old].states, taken.get(pair.new)
        if other and [h.merged_into for h in other.states.values()] != [pair.old]:
            return "the new name is in the graph already"
        if len(states) > 1:
            return "another source still uses the old name"
        if states[origin].undone and not redo_undone:
            return "an edit to it was undone"
        return "others agree as much" if pair in ordinary else None

    return [pair._replace(doubt=pair.doubt or doubt(pair)) for pair in pairs]


def attribute_pairs(plan: Iterable[EntityWrite], contents: Contents) -> list[Pair]:
    removed: dict[str, set[Fact]] = defaultdict(set)
    added: dict[str, set[Fact]] = defaultdict(set)
    for write in plan:
        for edit in (edit for change in write.changes for edit in change.edits):
            if not (is_id(edit.attribute) or is_term(edit.attribute)):
                for side, fact in ((removed, edit.old), (added, edit.new)):
                    if fact:
                        side[fact.property].add((write.id, fact.value.text))
    vanished = {name: facts for name, facts in removed.items() if name not in added}
    appeared = {name: facts for name, facts in added.items() if name not in removed}
    if not (pairs := list(_pairs("attribute", vanished, appeared))):
        return []
    present = {s.property for e in contents if isinstance(e, Entity) for s in e.statements}
    return [
        pair
        for pair in pairs
        if pair.old not in present and not any(map(_ID_SHAPED.fullmatch, (pair.old, pair.new)))
    ]


def _facts(entity: Entity) -> set[Fact]:
    return {(f.property, f.value.text) for f in entity.facts if not f.property.startswith("label")}


def _pairs(
    kind: Literal["entity", "attribute"],
    vanished: dict[str, set[Fact]],
    appeared: dict[str, set[Fact]],
) -> Iterator[Pair]:
    holders = defaultdict(list)
    for old, facts in vanished.items():
        for fact in facts:
            holders[fact].append(old)
    likely = []
    for new, facts in sorted(appeared.items()):
        near = {old for f in facts if len(olds := holders.get(f, ())) <= _COMMON for old in olds}
        for old in sorted(near):
            common = len(facts & vanished[old])
            if (agreement := common / max(len(facts), len(vanished[old]))) >= LISTED_AGREEMENT:
                likely.append((old, new, common, agreement))
    rivals = Counter(key for old, new, _, _ in likely for key in (old, new))
    for old, new, common, agreement in likely:
        doubt = _doubt_about_names(old, new)
        if common < 2 or agreement < SURE_AGREEMENT:
            doubt = "too few statements agree"
        elif rivals[old] > 1 or rivals[new] > 1:
            doubt = "it has more than one match"
        yield Pair(kind, old, new, round(agreement, 2), doubt)


def _doubt_about_names(old: str, new: str) -> str | None:
    from rapidfuzz import fuzz

    old_words, new_words = (re.findall(r"[^\W_]+", name.casefold()) for name in (old, new))
    if "".join(old_words) == "".join(new_words):
        return None
    if any(map(_TELLING.fullmatch, set(old_words) ^ set(new_words))):
        return "the names differ in an initial or a number"
    if fuzz.token_sort_ratio(" ".join(old_words), " ".join(new_words)) < 100 * SURE_LIKENESS:
        return "the names are not alike"
    return None


def _shared_with_others(shared: dict[Pair, set[Fact]], contents: Contents) -> Set[Pair]:
    """The pairs whose common facts fit a third entity too, and so identify nobody."""
    wanted = set().union(*shared.values())
    holders: dict[Fact, set[str]] = defaultdict(set)
    for entity in contents if wanted else ():
        for fact in _facts(entity) & wanted if isinstance(entity, Entity) else ():
            holders[fact].add(entity.id)
    return {
        pair
        for pair, facts in shared.items()
        if len(set.intersection(*sorted((holders[fact] for fact in facts), key=len))) > 1
    }
