"""Bring a database to the current format, one version at a time.

Neo4j cannot change schema and data in one transaction, so every step can be run twice, and the
version moves only at its end. A migration that is killed is simply begun again.
"""

import logging
import re

from kbgraph.errors import KbgraphError
from kbgraph.settings import Settings
from kbgraph.store.codec import VERSION
from kbgraph.store.database import Database
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import derived_graph, journal_and_sets, source_specs
from kbgraph.store.resources import SCHEMA

# By the version that each one makes.
_DATA_STEPS = {2: source_specs.upgrade, 3: derived_graph.upgrade, 4: journal_and_sets.upgrade}

log = logging.getLogger(__name__)


def migrate(db: Database, settings: Settings, lease: Lease) -> None:
    version = _version(db)
    if version == VERSION:
        return
    if version is not None and version > VERSION:
        raise KbgraphError(
            f"The graph has schema {version}, and this kbgraph knows {VERSION}. Upgrade kbgraph."
        )
    if version is None and (taken := db.read("schema/foreign_labels")[0]["labels"]):
        raise KbgraphError(
            f"This database already uses the label :{':'.join(taken)}, and not for kbgraph. "
            "Choose another database with KBGRAPH_NEO4J_DATABASE."
        )
    if version is None:
        return add_schema(db)
    with lease:  # so that neither an older kbgraph nor a second upgrade writes meanwhile
        for number in range((_version(db) or VERSION) + 1, VERSION + 1):
            log.info("Upgrading the graph from format %d to %d.", number - 1, number)
            _DATA_STEPS[number](db, settings, lease)
            add_schema(db, number, number)


def add_schema(db: Database, first: int = 1, last: int = VERSION) -> None:
    """Make the indexes of these versions, together, so that one scan fills them all."""
    db.transact(lambda tx: [tx.run_text(cypher, {}) for cypher in _statements(first, last)])
    db.write("schema/await_indexes")
    db.write("schema/set_version", version=last)


def index_names() -> set[str]:
    return set(re.findall(r"(\w+) IF NOT EXISTS", "".join(_statements(1, VERSION))))


def clear(db: Database) -> None:
    """Delete everything but the schema. Only for a database that is wholly ours, as the demo's."""
    db.write_in_batches("schema/clear")
    db.write("schema/reset_marker")


def _version(db: Database) -> int | None:
    version: int | None = db.read("schema/version")[0]["version"]
    return version


def _statements(first: int, last: int) -> list[str]:
    files = [file for file in sorted(SCHEMA.iterdir()) if file.suffix == ".cypher"]
    scripts = [f.read_text(encoding="utf-8") for f in files if first <= int(f.name[:3]) <= last]
    return [cypher for script in scripts for cypher in script.split(";\n") if cypher.strip()]
