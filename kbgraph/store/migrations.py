"""Bring a database to the current schema: the numbered files in schema/, in order."""

from functools import partial

from kbgraph.errors import KbgraphError
from kbgraph.store.database import Database, Transaction
from kbgraph.store.resources import SCHEMA


def migrate(db: Database) -> None:
    files = sorted(SCHEMA.glob("[0-9]*.cypher"))
    version = db.read("schema/version")[0]["version"]
    if version == len(files):
        return
    if version is None:
        if taken := db.read("schema/foreign_labels")[0]["labels"]:
            raise KbgraphError(
                f"This database already uses the label :{':'.join(taken)}, and not for kbgraph. "
                "Choose another database with KBGRAPH_NEO4J_DATABASE."
            )
        version = 0
    if version > len(files):
        raise KbgraphError(
            f"The graph has schema {version}, and this kbgraph knows {len(files)}. Upgrade kbgraph."
        )
    # Neo4j cannot change schema and data in one transaction, so every migration can be run twice.
    for number, file in enumerate(files[version:], start=version + 1):
        db.transact(partial(_run_script, file.read_text(encoding="utf-8")))
        db.write("schema/set_version", version=number)


def _run_script(script: str, tx: Transaction) -> None:
    for cypher in script.split(";\n"):
        if cypher.strip():
            tx.run_text(cypher, {})


def clear(db: Database) -> None:
    """Delete everything but the schema. Only for a database that is wholly ours, as the demo's."""
    db.write_in_batches("schema/clear")
    db.write("schema/reset_marker")
