"""Format 4: a source's query becomes a set, and the journal of changes begins."""

import msgspec

from kbgraph.graph.subsets import Definition, SetsPatch, Subset
from kbgraph.settings import Settings
from kbgraph.store.database import Database
from kbgraph.store.lease import Lease
from kbgraph.store.subsets import change_sets


def upgrade(db: Database, settings: Settings, lease: Lease) -> None:
    for source in msgspec.json.decode(db.read("sources/read")[0]["sources"]):
        if query := source.get("sparql"):
            name = source["name"]
            change_sets(db, name, SetsPatch({name: Subset(Definition(sparql=query))}))
    db.write("upgrade/begin_journal")
