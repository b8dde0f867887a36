"""The record of each trained predictor. Its weights are in a file under the home."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from kbgraph.store.database import Database


class ModelRecord(msgspec.Struct, frozen=True):
    id: str
    kind: str
    chosen: str
    auc: float
    threshold: float  # the rate from which an entity is flagged
    metrics: str  # JSON
    trained_at: datetime
    trained_until: datetime
    current: bool


class Current(NamedTuple):
    id: str
    kind: str
    threshold: float


def current_model(db: Database) -> Current | None:
    return next((Current(*record) for record in db.read("predict/current_model")), None)


def add_model(db: Database, record: ModelRecord) -> None:
    db.write("predict/add_model", model=msgspec.structs.asdict(record))


def last_training(db: Database) -> int | None:
    """When a model was last trained, whether or not it was kept."""
    trained_at: int | None = db.read("predict/last_training")[0]["trained_at"]
    return trained_at
