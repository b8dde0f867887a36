"""Train the current model's successor from the graph, and put the better of the two in use."""

import logging
import secrets
from datetime import datetime
from pathlib import Path

import msgspec
import xxhash

from kbgraph.graph.times import from_seconds
from kbgraph.model_files import UnusableModel
from kbgraph.predict.files import load_model, save_model
from kbgraph.predict.kept import ROUNDING, KeptModels, model_path
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.trained import Metrics, TrainedModel
from kbgraph.predict.training import contest, train
from kbgraph.predict.verdict import verdict
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import ModelKind
from kbgraph.store.database import Database
from kbgraph.store.learned.models import ModelRecord, add_model, current_model
from kbgraph.store.read.timeline import labelled_ids, read_timeline

log = logging.getLogger(__name__)


def train_successor(
    db: Database,
    folder: Path,
    runtime: Runtime,
    kind: ModelKind,
    now: datetime,
    *,
    force: bool = False,
    keep_current: bool = False,
) -> tuple[TrainedModel, bool]:
    """The new model, and whether it was put in use. Only the leading rank writes.

    It has to match the model of its kind that was last in use, or else that one serves again.
    """
    ranks, kept = runtime.ranks, KeptModels(db, folder, runtime.settings.model)
    incumbent = None if force or keep_current else kept.last_used(kind)
    rival = _rival(model_path(folder, incumbent.id), runtime) if incumbent else None
    ids = ranks.shard(ranks.join(_sample(db, runtime) if ranks.leads else []))
    windows = Windows.of(read_timeline(db, ids, value_names=kind == "paper"), ranks)

    model = train(kind, windows, runtime)
    auc, bar = contest(model, rival, windows, runtime) if rival else (model.metrics.auc, 0)
    wins = auc >= bar - ROUNDING and not keep_current
    if ranks.leads:
        record = _record(model, now)
        # The file is whole before the graph names it.
        save_model(model, model_path(folder, record.id), runtime)
        add_model(db, record)
        _report(model.metrics)
        if wins:
            kept.use(record, contested=rival is not None)
        elif incumbent:
            stays = "Kept the current model" if incumbent.current else f"Back to {incumbent.id}"
            log.info("%s: its validation AUC is %.3f, and the new one's %.3f.", stays, bar, auc)
            kept.use(incumbent, pinned=incumbent.pinned, contested=True)
        else:
            log.info("The model that you chose stays. The new one's validation AUC is %.3f.", auc)
        if not wins:
            log.info("`kbgraph models --use %s` puts the new one in use.", record.id)
        if in_use := current_model(db):
            log.info("%s", verdict(in_use))
        kept.prune()
    ranks.join([])  # no rank may go on to score before the model is saved
    return model, wins


def _rival(path: Path, runtime: Runtime) -> TrainedModel | None:
    try:
        return load_model(path, runtime)
    except UnusableModel:
        log.warning("The model %s cannot be used, so the new one will replace it.", path.stem)
        return None


def _record(model: TrainedModel, now: datetime) -> ModelRecord:
    return ModelRecord(
        f"{model.kind}-{now:%Y%m%d}-{secrets.token_hex(4)}",
        model.kind,
        model.metrics.chosen,
        model.metrics.auc,
        msgspec.json.encode(model.metrics).decode(),
        trained_at=now,
        trained_until=from_seconds(model.trained_until),
        flagged_share=model.flagged_share,
    )


def _sample(db: Database, runtime: Runtime) -> list[str]:
    """Chosen by a hash of the id, so that the sample stays much the same as the graph grows."""
    seed, ids = runtime.settings.seed, labelled_ids(db)
    ids.sort(key=lambda entity_id: xxhash.xxh3_64_intdigest(entity_id.encode(), seed))
    return ids[: runtime.settings.training_entities]


def _report(metrics: Metrics) -> None:
    windows = "one window" if metrics.windows == 1 else f"{metrics.windows} windows"
    log.info("Trained on %s labels in %s.", f"{metrics.labels:,}", windows)
    if not metrics.forward:
        log.info("One window cannot be split in time, so it was validated on held-out entities.")
