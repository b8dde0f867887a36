"""The current model: train its successor from the graph, and keep the better of the two."""

import logging
import secrets
from datetime import datetime
from pathlib import Path

import msgspec
import xxhash

from kbgraph.errors import KbgraphError
from kbgraph.graph.times import from_seconds
from kbgraph.predict.files import load_model, save_model
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.training import Metrics, TrainedModel, contest, train
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import ModelKind
from kbgraph.store.database import Database
from kbgraph.store.learned.models import Current, ModelRecord, add_model, current_model
from kbgraph.store.read.timeline import labelled_ids, read_timeline

log = logging.getLogger(__name__)

# Sums come out a little differently on another device, or over another number of ranks.
_ROUNDING = 1e-4


class Registry:
    def __init__(self, db: Database, folder: Path, runtime: Runtime) -> None:
        self._db, self._folder, self._runtime = db, folder, runtime

    def load(self, current: Current) -> TrainedModel:
        return load_model(self._runtime.embedder.name, self._path(current.id))

    def retrain(self, kind: ModelKind, now: datetime, *, force: bool) -> tuple[TrainedModel, bool]:
        """The new model, and whether it became the current one. Only the leading rank writes."""
        runtime, ranks = self._runtime, self._runtime.ranks
        current = current_model(self._db)
        rival = None if force else self._rival(current, kind)
        ids = ranks.shard(ranks.join(_sample(self._db, runtime) if ranks.leads else []))
        timeline = read_timeline(self._db, ids, value_names=kind == "paper")
        windows = Windows.of(timeline, ranks)

        model = train(kind, windows, runtime)
        auc, bar = contest(model, rival, windows, runtime) if rival else (model.metrics.auc, 0)
        better = auc >= bar - _ROUNDING
        if ranks.leads:
            self._record(model, now, better, current)
            _report(model.metrics, better, auc, bar)
        ranks.join([])  # no rank may go on to score before the model is saved
        return model, better

    def _rival(self, current: Current | None, kind: ModelKind) -> TrainedModel | None:
        """Asking for another kind of model is a choice, and an unusable one is no rival."""
        if current is None or current.kind != kind:
            return None
        try:
            return self.load(current)
        except KbgraphError:
            log.warning("The current model cannot be read, so the new one will replace it.")
            return None

    def _record(
        self, model: TrainedModel, now: datetime, better: bool, replaced: Current | None
    ) -> None:
        record = ModelRecord(
            f"{model.kind}-{now:%Y%m%d}-{secrets.token_hex(4)}",
            model.kind,
            model.metrics.chosen,
            model.metrics.auc,
            model.threshold,
            msgspec.json.encode(model.metrics).decode(),
            trained_at=now,
            trained_until=from_seconds(model.trained_until),
            current=better,
        )
        # The file is whole before the graph names it, and the old one stays until it does.
        if better:
            save_model(model, self._runtime.embedder.name, self._path(record.id))
        add_model(self._db, record)
        if better and replaced:
            self._path(replaced.id).unlink(missing_ok=True)

    def _path(self, model_id: str) -> Path:
        return self._folder / Path(f"{model_id}.safetensors").name


def _sample(db: Database, runtime: Runtime) -> list[str]:
    """Chosen by a hash of the id, so that the sample stays much the same as the graph grows."""
    seed, ids = runtime.settings.seed, labelled_ids(db)
    ids.sort(key=lambda entity_id: xxhash.xxh3_64_intdigest(entity_id.encode(), seed))
    return ids[: runtime.settings.training_entities]


def _report(metrics: Metrics, better: bool, auc: float, bar: float) -> None:
    log.info(
        "Chose %s, from %s labels in %s windows.",
        metrics.chosen,
        f"{metrics.labels:,}",
        metrics.windows,
    )
    if not metrics.forward:
        log.info("One window cannot be split in time, so it was validated on held-out entities.")
    if not better:
        log.info(
            "Kept the current model: its validation AUC is %.3f, and the new one's %.3f. "
            "--force replaces it all the same.",
            bar,
            auc,
        )
