"""Find an entity by id or name, and read the figures for `status`."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from kbgraph.errors import InputError
from kbgraph.graph import Statement
from kbgraph.graph.display import label_key
from kbgraph.graph.times import DAY
from kbgraph.store.database import Database
from kbgraph.store.read.entities import count_tracked

_ID_OR_ADDRESS = re.compile(r"(?:\S*[/:])?([QP][1-9][0-9]*)", re.IGNORECASE)
_NEAR_ENOUGH = 70


def find(db: Database, name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    as_id = _ID_OR_ADDRESS.fullmatch(name)
    ids = [name, as_id[1].upper()] if as_id else [name]
    found = db.read("look/find", ids=ids, key=label_key(name))
    if not found and not as_id:
        return _find_by_scanning(db, name)
    if not found:
        raise InputError(f"{ids[1]} is not in the graph. Track it with `kbgraph load`.")
    return _only(name, [tuple(row)[1:] for row in found if row["rank"] == found[0]["rank"]])


def resolve(db: Database, name: str) -> str:
    return follow_merges(db, find(db, name))


def follow_merges(db: Database, entity_id: str) -> str:
    found = db.read("look/follow_merges", id=entity_id)
    return found[0]["id"] if found else entity_id


def read_labels(
    db: Database, statements: Sequence[Statement]
) -> tuple[dict[str, str], dict[str, str]]:
    """The names of these statements' properties, and of the entities that they link to."""
    properties = list({s.property for s in statements})
    targets = list({s.value.text for s in statements if s.value.kind == "entity"})
    names, labels = db.read("look/labels", properties=properties, targets=targets)[0]
    return dict(names), dict(labels)


def read_status(db: Database, now: int) -> dict[str, Any]:
    half = count_tracked(db) // 2
    status = db.read("look/status", half=half)[0].data()
    for which in ("newest", "median", "oldest"):
        checked = status.pop(which)
        status[f"{which}_check_days"] = checked and round(max(now - checked, 0) / DAY, 2)
    return status


def _find_by_scanning(db: Database, name: str) -> str:
    """No index holds aliases or misspellings. A miss is rare enough to read every name for."""
    from rapidfuzz import fuzz, process, utils

    rows = db.read("look/names")[0]["rows"]
    owners = [row for row in rows for _ in row[2]]
    texts = [text for row in rows for text in row[2]]
    near = process.extract(
        name,
        texts,
        scorer=fuzz.ratio,
        processor=utils.default_process,
        limit=20,
        score_cutoff=_NEAR_ENOUGH,
    )
    candidates = {owners[i][0]: tuple(owners[i][:2]) for _, _, i in near}
    if exact := {owners[i][0] for text, _, i in near if text.casefold() == name.casefold()}:
        return _only(name, [candidates[key] for key in sorted(exact)])
    advice = f"Did you mean {_listed(list(candidates.values()))}?" if near else "Try its id."
    raise InputError(f"No entity is named {name[:100]!r}. {advice}")


def _only(name: str, candidates: list[tuple[str, ...]]) -> str:
    if len(candidates) > 1:
        raise InputError(f"Several entities are named {name!r}. Give an id: {_listed(candidates)}.")
    return candidates[0][0]


def _listed(candidates: list[tuple[str, ...]]) -> str:
    return ", ".join(f"{key} ({about[:60]})" if about else key for key, about in candidates[:5])
