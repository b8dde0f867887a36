"""The models whose files are kept: list them, put one in use, and bound their number."""

import logging
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import get_args

from kbgraph.errors import InputError
from kbgraph.model_files import UnusableModel, read_model_file
from kbgraph.pytorch import has_pytorch
from kbgraph.settings.predict import ModelKind
from kbgraph.store.database import Database
from kbgraph.store.learned.models import ModelRecord, current_model, put_in_use, read_models
from kbgraph.workspace import Row

log = logging.getLogger(__name__)

MOST_KEPT = 6
# AUCs come out a little differently on another device, or over another number of ranks.
ROUNDING = 1e-4


def model_path(folder: Path, model_id: str) -> Path:
    return folder / Path(f"{model_id}.safetensors").name


def is_intact(path: Path) -> bool:
    try:
        read_model_file(path)
    except UnusableModel:
        return False
    return True


@dataclass(frozen=True)
class KeptModels:
    db: Database
    folder: Path
    setting: ModelKind  # `predict.model`

    def rows(self) -> list[Row]:
        return [
            {
                "id": model.id,
                "kind": model.kind,
                "auc": model.auc,
                "trained_until": model.trained_until.date().isoformat(),
                "in_use": model.current,
                "pinned": model.pinned,
                "intact": is_intact(self._path(model)),
            }
            for model in self._all()
        ]

    def find(self, name: str) -> tuple[ModelRecord, bool]:
        """The model with this id, or the best of all or of a kind; and whether it was by id."""
        wanted = name.strip().lower().removesuffix(".safetensors")
        if model := next((m for m in self._all() if m.id == wanted), None):
            return model, True
        if model := _best([m for m in self._intact() if wanted in ("best", m.kind)]):
            return model, False
        raise InputError(f"No kept model is called {name!r}. `kbgraph models` lists them.")

    def serving(self) -> ModelRecord | None:
        """The one in use. Without PyTorch no other can be trained, so one may stand in for it."""
        current = current_model(self.db)
        if not current or has_pytorch():
            return current
        defaults = [model for model in self._intact() if model.kind == "default"]
        if current in defaults:
            return current
        stand_in = max(defaults, key=attrgetter("used_order"), default=None)
        log.warning(
            "The model in use %s. This small install takes %s instead.",
            "is the paper's, and needs PyTorch"
            if current.kind == "paper"
            else f"should be {self._path(current)}, which is missing or damaged",
            stand_in.id if stand_in else "counted change rates",
        )
        return stand_in

    def last_used(self, kind: ModelKind) -> ModelRecord | None:
        used = [m for m in self._all() if m.kind == kind]
        return max(used, key=attrgetter("current", "used_order"), default=None)

    def use(self, model: ModelRecord, *, pinned: bool = False, contested: bool = False) -> None:
        """Warns of a better model. A contest within its kind outweighs the AUCs on record."""
        put_in_use(self.db, model.id, self.setting, pinned=pinned)
        usable = [m for m in self._intact() if m.kind == "default" or has_pytorch()]
        best = _best([m for m in usable if not (contested and m.kind == model.kind)])
        if best and best.auc > model.auc + ROUNDING:
            log.warning(
                "The model now in use validated worse than %s: an AUC of %.3f against %.3f. "
                "That one is kept, and `kbgraph models --use best` puts the best back in use.",
                best.id,
                model.auc,
                best.auc,
            )

    def prune(self) -> None:
        """Of each kind the best and the last in use stay, and then the newest of the rest."""
        models, intact = self._all(), self._intact()
        staying = {
            model
            for kind in get_args(ModelKind)
            for model in (self.last_used(kind), _best([m for m in intact if m.kind == kind]))
        }
        for model in sorted(models, key=lambda model: model not in staying)[MOST_KEPT:]:
            self._path(model).unlink(missing_ok=True)

    def _all(self) -> list[ModelRecord]:
        return [m for m in read_models(self.db) if m.current or self._path(m).exists()]

    def _intact(self) -> list[ModelRecord]:
        return [model for model in self._all() if is_intact(self._path(model))]

    def _path(self, model: ModelRecord) -> Path:
        return model_path(self.folder, model.id)


def _best(models: list[ModelRecord]) -> ModelRecord | None:
    return max(models, key=attrgetter("auc"), default=None)
