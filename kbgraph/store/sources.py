"""What the graph remembers of its sources, so that a later command need not be told again."""

from kbgraph.errors import InputError
from kbgraph.graph.sources import Sources, SourceSpec
from kbgraph.store import codec
from kbgraph.store.database import Database


def read_sources(db: Database, *, emptied: bool = False) -> dict[str, SourceSpec]:
    sources = codec.decode_sources(db.read("sources/read")[0]["sources"])
    return {name: spec for name, spec in sources.items() if emptied or not spec.emptied}


def save_source(db: Database, spec: SourceSpec) -> None:
    sources = read_sources(db, emptied=True) | {spec.name: spec}
    db.write("sources/write", sources=codec.encode_sources(sources.values()))


def loaded(sources: Sources, name: str) -> SourceSpec:
    if name not in sources:
        advice = f"Give --name, one of: {', '.join(sources)}" if sources else "Run `load` first"
        raise InputError(f"Nothing was loaded from the source {name!r}. {advice}.")
    return sources[name]
