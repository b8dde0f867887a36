"""Read and write a source's bookmark, together with what it must not vouch for."""

from collections.abc import Collection

from more_itertools import chunked
from msgspec.structs import replace

from kbgraph.graph.bookmark import DOUBTED, WAITING, Bookmark
from kbgraph.graph.sources import SourceSpec
from kbgraph.store import codec
from kbgraph.store.database import Database, Transaction
from kbgraph.store.sources import read_own

_PAGE = 10_000


def read_bookmark(db: Database, source: str) -> Bookmark:
    return read_own(db, source, "bookmark", Bookmark)


def save_bookmark(
    db: Database,
    source: str,
    bookmark: Bookmark,
    *,
    doubted: Collection[str] = (),
    cleared: Collection[str] = (),
) -> None:
    """The `cleared` ids have been found level. The caller holds the lease."""
    keys = {
        "source": source,
        "level": codec.source_keys(source).level,
        "doubted": DOUBTED,
        "waiting": WAITING,
    }

    def write(tx: Transaction) -> None:
        for name, ids in (("feed/clear", cleared), ("feed/doubt", doubted)):
            for page in chunked(ids, _PAGE):
                tx.run(name, ids=page, at=bookmark.cursor, **keys)
        tx.run("sources/write_own", source=source, properties={"bookmark": codec.pack(bookmark)})

    db.transact(write)


def set_fresh_at(db: Database, source: str, at: int) -> None:
    save_bookmark(db, source, replace(read_bookmark(db, source), fresh_at=at))


def known_right_at(db: Database, spec: SourceSpec) -> int | None:
    """When all that a source holds was last known to be right: by its feed, or by checks."""
    prefix = f"{spec.id_space}:" if spec.id_space else ""
    names = {"with_names": bool(spec.url), "prefix": prefix, "waiting": WAITING}
    found = db.read("look/oldest_check", origin=spec.name, **names)
    check, name = found[0]
    return check and max(read_bookmark(db, spec.name).fresh_at, min(check, name or check))


def ids_after(db: Database, entity_id: str, limit: int) -> list[str]:
    """Of entities and properties, in order, and on from the first once the last is passed."""
    ids: list[str] = db.read("feed/rotation", after=entity_id, limit=limit)[0]["ids"]
    if len(ids) < limit and entity_id:
        ids += [key for key in ids_after(db, "", limit - len(ids)) if key <= entity_id]
    return ids


def count_ids(db: Database) -> int:
    return int(db.read("feed/count_ids")[0]["count"])
