"""Train a predictor, score the entities with it, and ask it why."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from kbgraph.api.base import Row
from kbgraph.api.looking import Looking
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY, When, seconds
from kbgraph.settings.predict import Kind

if TYPE_CHECKING:
    from torch_geometric.data import Data

    from kbgraph.predict.runtime import Runtime


class Predicting(Looking):
    def train(
        self, model: Kind | None = None, *, device: str = "auto", force: bool = False
    ) -> list[Row]:
        """Fit a model to the stored history, and give its validation beside the simple predictors'.

        It replaces a current model of its kind only if it validates at least as well, or with
        `force`. Under torchrun each rank reads its own shard, and only the first gives rows.
        """
        kind = model or self.settings.predict.model
        if kind not in get_args(Kind):
            raise InputError(f"There is no model {kind!r}. Give --model default or paper.")
        with self._writing(device) as runtime:
            from kbgraph.predict.registry import Registry

            registry = Registry(self.db, self.home / "models", runtime)
            trained, kept = registry.retrain(kind, self._now(), force=force)
        rows = [
            {"predictor": name, **measures, "in_use": kept and place == 0}
            for place, (name, measures) in enumerate(trained.metrics.predictors.items())
        ]
        return rows if runtime.ranks.leads else []

    def training_due(self, days: float) -> bool:
        """Whether no model was trained in this many days."""
        from kbgraph.store.models import last_training

        trained_at = last_training(self.db)
        return trained_at is None or seconds(self._now()) - trained_at >= days * DAY

    def score(self, *, as_of: When | None = None, device: str = "auto") -> list[Row]:
        """Write each tracked entity's prediction and priority, and list them by priority.

        With no model, counted change rates serve.
        """
        from kbgraph.predict.scoring import score

        now = self._now(as_of)
        with self._writing(device) as runtime:
            return score(self.db, self.settings, self.home / "models", runtime, now)

    def explain(self, entity: str) -> list[Row]:
        """Why an entity, given by id or name, ranks where it does.

        `effect` is how many times its rate is what it would be if that factor were usual.
        """
        entity_id = self.resolve(entity)
        from kbgraph.predict.explaining import explain

        found = explain(self.db, entity_id, self.home / "models", self._runtime("cpu"))
        return [reason._asdict() for reason in found]

    def to_pyg(self, *, embed: bool = True) -> "Data":
        """The tracked entities as nodes, and the statements that join them as edges.

        `ids` names the nodes, and `properties` the values of `edge_type`. `x` holds the embedded
        texts. `y` is 1 if the last check found a change, 0 if not, and -1 if there was none.
        """
        from kbgraph.predict.pyg import to_pyg

        return to_pyg(self.db, self._runtime("cpu"), embed=embed)

    def _runtime(self, device: str) -> "Runtime":
        from kbgraph.predict.runtime import Runtime

        embedder = self._embedder()
        return Runtime(self.settings.predict, embedder, self.settings.topics.language, device)

    @contextmanager
    def _writing(self, device: str) -> Iterator["Runtime"]:
        """Join the other ranks, if any. The first holds the lease for all."""
        from kbgraph.predict.ranks import joined_ranks
        from kbgraph.store.entities import count_tracked

        if not count_tracked(self.db):
            raise InputError("No entity is tracked yet. Run `kbgraph load` first.")
        with joined_ranks() as ranks, self._lease() if ranks.leads else nullcontext():
            yield replace(self._runtime(device), ranks=ranks)
