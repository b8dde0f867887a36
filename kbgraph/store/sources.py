"""What the graph remembers of its sources, so that a later command need not be told again."""

from collections.abc import Sequence
from typing import TypeVar

from kbgraph.errors import InputError
from kbgraph.graph.sources import Sources, SourceSpec
from kbgraph.store import codec
from kbgraph.store.database import Database

T = TypeVar("T")


def read_sources(db: Database, *, emptied: bool = False) -> dict[str, SourceSpec]:
    sources = codec.decode_sources(db.read("sources/read")[0]["sources"])
    return {name: spec for name, spec in sources.items() if emptied or not spec.emptied}


def save_source(db: Database, spec: SourceSpec) -> None:
    sources = read_sources(db, emptied=True) | {spec.name: spec}
    db.write("sources/write", sources=codec.encode_sources(sources.values()))


def read_own(db: Database, source: str, key: str, type: type[T]) -> T:
    """A packed value on the source's own node, or else an empty one."""
    packed = db.read("sources/read_own", source=source, key=key)[0]["value"]
    return codec.unpack(packed, type) if packed else type()


def keep_source_for_undo(db: Database, run: int, name: str) -> None:
    """Before a run changes which files a source is."""
    before = codec.encode_sources([read_sources(db)[name]])
    db.write("runs/finish", run=run, properties={"source_before": before})


def source_before(db: Database, runs: Sequence[int], name: str) -> SourceSpec | None:
    """As it was before these runs, unless they left its files alone or a later run has not."""
    found = db.read("sources/before", runs=runs, origin=name)
    return codec.decode_sources(found[0]["before"])[name] if found else None


def loaded(sources: Sources, name: str) -> SourceSpec:
    if name not in sources:
        advice = f"Give --name, one of: {', '.join(sources)}" if sources else "Run `load` first"
        raise InputError(f"Nothing was loaded from the source {name!r}. {advice}.")
    return sources[name]
