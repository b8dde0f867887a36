"""Find an entity by id or name."""

import re
import unicodedata
from collections.abc import Sequence

from kbgraph.errors import InputError
from kbgraph.graph import Statement
from kbgraph.graph.display import LONGEST_LABEL, label_key
from kbgraph.graph.ids import WIKIDATA_HOST, in_space, wiki_host
from kbgraph.graph.sources import id_spaces, known_wikis
from kbgraph.store.database import Database, Record
from kbgraph.store.sources import read_sources

_ID_OR_ADDRESS = re.compile(r"(\S*[/:])?([QP][1-9][0-9]*)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 8  # each becomes up to 50 of the 1,024 clauses that Lucene allows
_NEAR_ENOUGH = 70


def find(db: Database, name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    wiki_id = _wiki_id(db, name)
    if found := _find(db, [name, wiki_id] if wiki_id else [name], name):
        return found
    if wiki_id:
        raise InputError(f"{wiki_id} is not in the graph. Track it with `kbgraph load`.")
    return _find_by_other_name(db, name)


def names_an_id(db: Database, text: str) -> str | None:
    """The id of a node, or of a wiki's entity whether or not the graph has it."""
    return _find(db, [text], None) or _wiki_id(db, text)


def held_id(db: Database, text: str) -> str | None:
    """The node that an id names, in any case or as an address."""
    wiki_id = _wiki_id(db, text.strip())
    return _find(db, [text, wiki_id], None) if wiki_id and wiki_id != text else None


def labelled(db: Database, label: str) -> str | None:
    return _find(db, [], label)


def resolve(db: Database, name: str) -> str:
    return follow_merges(db, find(db, name))


def follow_merges(db: Database, entity_id: str) -> str:
    found = db.read("look/follow_merges", id=entity_id)
    return found[0]["id"] if found else entity_id


def merged_ids(db: Database, ids: Sequence[str]) -> dict[str, str]:
    """Those of these ids that were merged, each with the id that it leads to."""
    return {old: new for old in set(ids) if (new := follow_merges(db, old)) != old}


def read_labels(
    db: Database, statements: Sequence[Statement]
) -> tuple[dict[str, str], dict[str, str]]:
    """The names of these statements' properties, and of the entities that they link to."""
    properties = list({s.property for s in statements})
    targets = list({s.value.text for s in statements if s.value.kind == "entity"})
    return read_names(db, properties, targets)


def read_names(
    db: Database, properties: list[str], entities: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    names, labels = db.read("look/labels", properties=properties, targets=entities)[0]
    return dict(names), dict(labels)


def _find(db: Database, ids: list[str], label: str | None) -> str | None:
    found = db.read("look/find", ids=ids, key=label and label_key(label))
    return _best(label or ids[0], found) if found else None


def _wiki_id(db: Database, text: str) -> str | None:
    match = _ID_OR_ADDRESS.fullmatch(text)
    return match and in_space(_space_of(db, match[1]), match[2].upper())


def _space_of(db: Database, prefix: str | None) -> str:
    """The id space that stands before an id, as a source's name or a wiki's address."""
    if not prefix:
        return ""
    sources = read_sources(db)
    wikis, name = known_wikis(sources), prefix.removesuffix(":")
    if "://" in prefix:
        host = wiki_host(prefix)
        # Another wiki's Q1 is another thing, but a dump does not say whose the bare ids are.
        return wikis.get(
            host, host if "" in wikis.values() and len(set(wikis.values())) > 1 else ""
        )
    if name in sources:
        return sources[name].id_space or ""
    return (
        name if name in id_spaces(sources) else wikis.get(WIKIDATA_HOST, "") if name == "wd" else ""
    )


def _find_by_other_name(db: Database, name: str) -> str:
    """By an alias, or a label in another language. A label in a listed language wins."""
    if _WORD.search(name):
        phrase = re.sub(r'["\\]', r"\\\g<0>", name[:LONGEST_LABEL])
        found = db.read("look/find_named", search=f'"{phrase}"', name=name[:LONGEST_LABEL])
    else:
        found = db.read("look/find_wordless", name=name)
    if not found:
        raise InputError(f"No entity is named {name[:100]!r}. {_advice(db, name)}")
    return _best(name, found)


def _advice(db: Database, name: str) -> str:
    from rapidfuzz import fuzz, utils

    def nearness(names: list[str]) -> float:
        return max(fuzz.ratio(name, each, processor=utils.default_process) for each in names)

    words = _WORD.findall(name[:200].lower())[:_MOST_WORDS]
    search = " ".join(f"{word} {word}~" for word in words)
    rows = db.read("look/near_names", search=search) if words else []
    ranked = sorted((-nearness(names), key, label) for key, label, names in rows)
    near = [(key, label) for score, key, label in ranked if -score >= _NEAR_ENOUGH]
    return f"Did you mean {_listed(near)}?" if near else "Try its id."


def _best(name: str, found: Sequence[Record]) -> str:
    return _only(name, [tuple(row)[1:] for row in found if row["rank"] == found[0]["rank"]])


def _only(name: str, candidates: list[tuple[str, ...]]) -> str:
    if len(candidates) > 1:
        raise InputError(f"Several entities are named {name!r}. Give an id: {_listed(candidates)}.")
    return candidates[0][0]


def _listed(candidates: Sequence[tuple[str, ...]]) -> str:
    return ", ".join(f"{key} ({about[:60]})" if about else key for key, about in candidates[:5])
