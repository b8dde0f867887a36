"""Trains on, and answers from, the statements that Neo4j holds."""

import logging
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
import torch
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.model_files import UnusableModel
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.facts.suggester import ScoredTriples, Suggester, likely_questions
from kbgraph.reason.files import load_model, save_model
from kbgraph.reason.training import TrainingOptions
from kbgraph.sources.snaks import parse_snak
from kbgraph.store.database import Database
from kbgraph.store.learned.suggestions import (
    Suggestion,
    Triple,
    read_links,
    read_refused,
    record_model,
)
from kbgraph.workspace import Row

log = logging.getLogger(__name__)


class StoredFacts:
    """A model answers from the graph as it is now, about the entities that it was trained on."""

    def __init__(self, db: Database, folder: Path, now: datetime) -> None:
        self.db, self.path, self.now = db, folder / "reason-graph.safetensors", now

    @cached_property
    def facts(self) -> FactGraph:
        # Statements that differ only in their qualifiers are one scene, or one would give the
        # other away when it is masked.
        rows: dict[Triple, int] = {}
        qualifiers: set[tuple[int, str, str]] = set()
        for triple, text in read_links(self.db):
            row = rows.setdefault(triple, len(rows))
            qualifiers.update((row, *pair) for pair in _linking_qualifiers(text))
        return FactGraph.number(list(rows), sorted(qualifiers))

    def train(self, options: TrainingOptions) -> tuple[Suggester, Row]:
        suggester, mrr = Suggester.trained(self.facts, options)
        save_model(suggester, self.path)
        row = {
            "id": self.path.stem,
            "kind": "reason-default",
            "scenes": len(self.facts.triples),
            "validation_mrr": round(mrr, 4),
        }
        record_model(self.db, row | {"trained_at": self.now})
        return suggester, row

    def ask(self, entity: str, property_id: str, top: int) -> list[Suggestion]:
        """Up to `top` unstated values, as missing, and as many stated ones, as doubtful."""
        suggester, facts = self._model()
        for name, known in ((entity, facts.entities), (property_id, facts.properties)):
            if name not in known:
                raise InputError(
                    f"The model knows no link between entities that involves {name}. "
                    "If the graph has one now, run `kbgraph reason train`."
                )
        owner = torch.tensor([facts.entities.index(entity)])
        role = torch.tensor([facts.properties.index(property_id)])
        stated = facts.known(owner, role)[1][:top, :3]
        return [
            *self._best(facts, "doubtful", suggester.doubtful(facts, stated), top),
            *self._best(facts, "missing", suggester.missing(facts, owner, role, top), top),
        ]

    def suggest(self, entities: Sequence[str], top: int) -> list[Suggestion]:
        suggester, facts = self._model()
        wanted = set(entities)
        owners = torch.tensor([n for n, entity in enumerate(facts.entities) if entity in wanted])
        stated = facts.triples[torch.isin(facts.triples[:, 0], owners)]
        if not len(stated):
            raise InputError(
                "The model knows no statement of these entities that links to another. "
                "If they have some now, run `kbgraph reason train`."
            )
        missing = suggester.missing(facts, *likely_questions(facts, owners))
        return [
            *self._best(facts, "missing", missing, top),
            *self._best(facts, "doubtful", suggester.doubtful(facts, stated), top),
        ]

    def _model(self) -> tuple[Suggester, FactGraph]:
        suggester = load_model(Suggester, self.path)
        if suggester is None:
            log.info("No model has learnt this graph. Training one.")
            suggester = self.train(TrainingOptions())[0]
        facts = self.facts.renumber(suggester.words, suggester.roles)
        if not len(facts.triples):
            raise InputError("The model was trained on another graph. Run `kbgraph reason train`.")
        return suggester, facts

    def _best(
        self,
        facts: FactGraph,
        kind: Literal["missing", "doubtful"],
        scored: ScoredTriples,
        top: int,
    ) -> list[Suggestion]:
        if scored.chances.isnan().any():
            raise UnusableModel(self.path)
        subjects: Tensor = scored.triples[:, 0].unique()
        refused = read_refused(self.db, [facts.entities[number] for number in subjects.tolist()])
        order = scored.chances.argsort(descending=True)[: top + len(refused)]
        found = []
        for (s, p, o), chance in zip(
            scored.triples[order].tolist(), scored.chances[order], strict=True
        ):
            triple = facts.entities[s], facts.properties[p], facts.entities[o]
            if kind == "doubtful" or triple not in refused:
                found.append(Suggestion(kind, *triple, float(chance)))
        return found[:top]


def _linking_qualifiers(text: str) -> Iterator[tuple[str, str]]:
    for property_id, snaks in msgspec.json.decode(text).items() if text else ():
        values = map(parse_snak, snaks)
        yield from ((property_id, value.text) for value in values if value.kind == "entity")
