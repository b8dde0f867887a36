"""The record of each trained predictor. Its weights are in a file under the home."""

from datetime import datetime

import msgspec

from kbgraph.settings.predict import ModelKind
from kbgraph.store.database import Database


class ModelRecord(msgspec.Struct, frozen=True):
    id: str
    kind: ModelKind
    chosen: str
    auc: float
    metrics: str  # JSON
    trained_at: datetime
    trained_until: datetime
    flagged_share: float | None = None  # of the entities, as validation chose
    threshold: float | None = None  # the rate from which an entity is flagged; `score` sets it
    current: bool = False
    pinned: bool = False  # the user chose this very model, so `run` leaves it in use
    setting: ModelKind | None = None  # `predict.model`, when it was put in use
    trained_order: int = 0
    used_order: int = 0


def read_models(db: Database, *, only_current: bool = False) -> list[ModelRecord]:
    """The newest first."""
    records = db.read("predict/models", only_current=only_current)
    return [msgspec.convert(record["model"], ModelRecord, strict=False) for record in records]


def current_model(db: Database) -> ModelRecord | None:
    return next(iter(read_models(db, only_current=True)), None)


def add_model(db: Database, record: ModelRecord) -> None:
    db.write("predict/add_model", model=msgspec.structs.asdict(record))


def put_in_use(db: Database, model_id: str, setting: ModelKind, *, pinned: bool = False) -> None:
    db.write("predict/use_model", id=model_id, setting=setting, pinned=pinned)


def write_threshold(db: Database, model_id: str, threshold: float) -> None:
    db.write("predict/write_threshold", id=model_id, threshold=threshold)


def last_training(db: Database) -> int | None:
    """When a model was last trained, whether or not it was put in use."""
    trained_at: int | None = db.read("predict/last_training")[0]["trained_at"]
    return trained_at
