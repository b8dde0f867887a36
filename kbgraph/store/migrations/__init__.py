"""Bring a database to the current format, one version at a time.

Neo4j cannot change schema and data in one transaction, so every step can be run twice, and the
version moves only at its end. A migration that is killed is simply begun again.
"""

import logging
from functools import partial

from kbgraph.errors import KbgraphError
from kbgraph.settings import Settings
from kbgraph.store.codec import VERSION
from kbgraph.store.database import Database, Transaction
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
        for number in range(1, VERSION + 1):
            _add_schema(db, number)
        db.write("schema/set_version", version=VERSION)
        return
    with lease:  # so that neither an older kbgraph nor a second upgrade writes meanwhile
        for number in range((_version(db) or VERSION) + 1, VERSION + 1):
            log.info("Upgrading the graph from format %d to %d.", number - 1, number)
            _DATA_STEPS[number](db, settings, lease)
            _add_schema(db, number)
            db.write("schema/set_version", version=number)


def clear(db: Database) -> None:
    """Delete everything but the schema. Only for a database that is wholly ours, as the demo's."""
    db.write_in_batches("schema/clear")
    db.write("schema/reset_marker")


def _version(db: Database) -> int | None:
    version: int | None = db.read("schema/version")[0]["version"]
    return version


def _add_schema(db: Database, number: int) -> None:
    for file in SCHEMA.glob(f"{number:03}_*.cypher"):
        db.transact(partial(_run_script, file.read_text(encoding="utf-8")))
        db.write("schema/await_indexes")


def _run_script(script: str, tx: Transaction) -> None:
    for cypher in script.split(";\n"):
        if cypher.strip():
            tx.run_text(cypher, {})
