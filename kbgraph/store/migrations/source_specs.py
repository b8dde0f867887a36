"""Format 2: each source is one value, with a clock of its own."""

import logging
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from more_itertools import sliced

from kbgraph.graph.ids import wiki_host
from kbgraph.graph.keep import Keep
from kbgraph.graph.sources import WIKIDATA, FileSet, SourceSpec
from kbgraph.progress import task
from kbgraph.settings import Settings
from kbgraph.store import clocks, codec
from kbgraph.store.database import Database, Record
from kbgraph.store.lease import Lease

_BATCH = 5000
_WIKI_FILE = re.compile(r"(?i)\.(json|jsonl|ndjson|nt|ttl)(\.\w+)?$")

log = logging.getLogger(__name__)


class _Origin(msgspec.Struct):
    """A source, as format 1 has it."""

    name: str
    url: str = ""
    paths: tuple[str, ...] = ()
    layout: dict[str, str] = {}
    names: str = ""
    sparql: str = ""
    link_attributes: frozenset[str] = frozenset()
    text_attributes: frozenset[str] = frozenset()


def upgrade(db: Database, settings: Settings, lease: Lease) -> None:
    origins = msgspec.json.decode(db.read("upgrade/sources")[0]["origins"], type=list[_Origin])
    ids = db.read("upgrade/shared_or_gone", several=len(origins) > 1)[0]["ids"]
    if ids:
        log.info("Giving each source its own clock, on %s entities.", f"{len(ids):,}")
    with task("Upgrading", len(ids)) as advance:
        for page in sliced(ids, _BATCH):
            found = db.read("upgrade/states", ids=page, held=codec.HELD, checked=codec.CHECKED)
            db.write("upgrade/write", rows=list(map(_entity_row, found)))
            advance(len(page))
    if clocks.holds_future(db, now := datetime.now(UTC)):
        clocks.heal_future(db, now)

    keep = settings.source.keep
    languages = [keep.main_language, *keep.codes]
    # Format 1 did not record which language it showed, so it may have been any of these.
    shown = dict.fromkeys(
        tuple(dict.fromkeys([first, *languages]))
        for first in languages
        if first not in ("mul", "*")
    )
    db.write(
        "upgrade/finish",
        sources=codec.encode(
            [msgspec.to_builtins(_spec(o, keep)) | {"sparql": o.sparql} for o in origins]
        ),
        languages=codec.encode(list(shown)),
    )


def _entity_row(record: Record) -> dict[str, Any]:
    entity_id, states = record
    gone = [origin for origin, held, *_ in states if codec.decode_state(held).state != "tracked"]
    properties: dict[str, Any] = {"gone_from": gone or None}
    # One source's later check kept another's clock from moving.
    for origin, _, checked, changed_at in states if len(states) > 1 else ():
        properties[codec.source_keys(origin).checked] = max([checked or 0, *changed_at])
    return {"id": entity_id, "properties": properties}


def _spec(origin: _Origin, keep: Keep) -> SourceSpec:
    """Every wiki had the bare ids, and keeps them."""
    files = [file for path in map(Path, origin.paths) for file in (path, *path.glob("*"))]
    is_wiki = (
        bool(origin.url)
        or origin.name == WIKIDATA
        or origin.layout.get("format") in ("json", "ntriples", "turtle")
        or any(_WIKI_FILE.search(file.name) for file in files)
    )
    from_files = replace(keep, summaries=False)
    return SourceSpec(
        origin.name,
        url=origin.url,
        files=(FileSet(origin.paths, origin.layout),) if origin.paths else (),
        names=origin.names,
        keep=keep,
        # A record with no revision had the digest 0.
        kept_before={0: from_files, from_files.digest: from_files, keep.digest: keep},
        link_attributes=origin.link_attributes,
        text_attributes=origin.text_attributes,
        id_space="" if is_wiki else None,
        wikis={wiki_host(origin.url): ""} if origin.url else {},
    )
