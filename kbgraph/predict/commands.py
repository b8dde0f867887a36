"""Train a predictor, score the entities with it, and ask it why."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from kbgraph import predict
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY, When, seconds
from kbgraph.predict.kept import KeptModels, is_intact, model_path
from kbgraph.predict.ranks import joined_ranks
from kbgraph.predict.runtime import Runtime
from kbgraph.pytorch import require_pytorch
from kbgraph.settings.predict import ModelKind
from kbgraph.store.learned.models import current_model, last_training
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import count_tracked
from kbgraph.workspace import Row, Workspace

if TYPE_CHECKING:
    from torch_geometric.data import Data

log = logging.getLogger(__name__)


def train(
    workspace: Workspace,
    model: ModelKind | None = None,
    *,
    device: str = "auto",
    force: bool = False,
) -> list[Row]:
    kind = model or workspace.settings.predict.model
    if kind not in get_args(ModelKind):
        raise InputError(f"There is no model {kind!r}. Give --model default or paper.")
    return _train(workspace, kind, device, force=force)


def retrain(workspace: Workspace) -> list[Row]:
    """Train unattended. The user's choice of a kind, or of one model, stands.

    A change of `predict.model` since is a newer choice.
    """
    current, kind = current_model(workspace.db), workspace.settings.predict.model
    if current is None or current.setting not in (None, kind):
        return _train(workspace, kind, "auto")
    chosen = current.pinned and is_intact(model_path(workspace.models, current.id))
    return _train(workspace, current.kind, "auto", keep_current=chosen)


def _train(workspace: Workspace, kind: ModelKind, device: str, **options: bool) -> list[Row]:
    require_pytorch("Training")
    with _writing(workspace, device) as runtime:
        trained, in_use = predict.registry.train_successor(
            workspace.db, workspace.models, runtime, kind, workspace.stamp(), **options
        )
    rows = [
        {"predictor": name, **measures, "in_use": in_use and place == 0}
        for place, (name, measures) in enumerate(trained.metrics.predictors.items())
    ]
    return rows if runtime.ranks.leads else []


def models(workspace: Workspace) -> list[Row]:
    return _kept(workspace).rows()


def use_model(workspace: Workspace, name: str) -> list[Row]:
    kept = _kept(workspace)
    with workspace.writing():
        model, by_id = kept.find(name)
        path = model_path(workspace.models, model.id)
        predict.files.load_model(path, Runtime.of(workspace, "cpu"))  # refused if unusable
        kept.use(model, pinned=by_id)
    stays = " `run` will not replace it." if by_id else ""
    log.info("%s is in use.%s Run `kbgraph score` to apply it.", model.id, stays)
    return kept.rows()


def training_due(workspace: Workspace, days: float) -> bool:
    """Whether no model was trained in this many days."""
    trained_at = last_training(workspace.db)
    return trained_at is None or seconds(workspace.now()) - trained_at >= days * DAY


def score(workspace: Workspace, *, as_of: When | None = None, device: str = "auto") -> list[Row]:
    now = workspace.stamp(as_of)
    with _writing(workspace, device) as runtime:
        return predict.scoring.score(
            workspace.db, workspace.settings, workspace.models, runtime, now
        )


def explain(workspace: Workspace, entity: str) -> list[Row]:
    entity_id = lookup.resolve(workspace.db, entity)
    found = predict.explaining.explain(
        workspace.db, entity_id, workspace.models, Runtime.of(workspace, "cpu")
    )
    return [reason._asdict() for reason in found]


def to_pyg(workspace: Workspace, *, embed: bool = True) -> "Data":
    require_pytorch("`to_pyg`")
    return predict.pyg.to_pyg(workspace.db, Runtime.of(workspace, "cpu"), embed=embed)


def _kept(workspace: Workspace) -> KeptModels:
    return KeptModels(workspace.db, workspace.models, workspace.settings.predict.model)


@contextmanager
def _writing(workspace: Workspace, device: str) -> Iterator[Runtime]:
    """Join the other ranks, if any. The first holds the lease for all."""
    if not count_tracked(workspace.db):
        raise InputError("No entity is tracked yet. Run `kbgraph load` first.")
    runtime = Runtime.of(workspace, device)
    if device not in ("auto", "cpu"):
        require_pytorch(f"Any device but auto and cpu, such as {device!r},")
        _ = runtime.device  # refuses a wrong one, also where the model would not use it
    with joined_ranks() as ranks, workspace.writing() if ranks.leads else nullcontext():
        yield replace(runtime, ranks=ranks)
