"""The statements that Neo4j holds, as scenes, and the model that has learnt them."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np

from kbgraph.errors import InputError
from kbgraph.graph import Value
from kbgraph.graph.derived import moments
from kbgraph.graph.values import detail_of
from kbgraph.reason.facts.graph import VALUE, YEAR, Fact, FactGraph
from kbgraph.reason.facts.model import Counts, FactModel, hold_out
from kbgraph.reason.files import load_model, save_model
from kbgraph.reason.training import TrainingOptions
from kbgraph.sources.snaks import parse_qualifiers
from kbgraph.store.derived.afresh import read_vocabulary
from kbgraph.store.learned.links import Link, all_fit, read_links
from kbgraph.store.learned.suggestions import record_model
from kbgraph.store.read.lookup import read_names
from kbgraph.workspace import Row, Workspace

log = logging.getLogger(__name__)

MIN_STATEMENTS = 50


class StoredFacts:
    def __init__(self, workspace: Workspace, about: Sequence[str] = ()) -> None:
        """Of a large graph it holds a part, around the entities that the question is `about`."""
        self.workspace, self.db, self.about = workspace, workspace.db, about
        self.path = workspace.models / "reason-graph.safetensors"
        self._limit = workspace.settings.reason.max_statements
        self.label = cache(self._label)

    @cached_property
    def links(self) -> dict[Fact, Link]:
        return {
            (link.subject, link.property, value, *qualifier_tokens(link.qualifiers)): link
            for link in read_links(self.db, self.about, self._limit)
            if (value := token(link.value))
        }

    @cached_property
    def facts(self) -> FactGraph:
        return FactGraph.number(self.links)

    @cached_property
    def shortfall(self) -> str | None:
        """Why nothing can be learnt, if that is so."""
        values = self.facts.values[:, :2][~self.facts.is_year[self.facts.values[:, VALUE]]]
        # A statement can be inferred only if something else is said of both its ends.
        woven = int((np.bincount(values.ravel())[values] > 1).all(1).sum())
        if woven >= MIN_STATEMENTS:
            return None
        advice = "Load more" if all_fit(self.db, self._limit) else "Let `reason` read more of it"
        return (
            f"The graph is too small or sparse to learn from: {woven} of its statements link two "
            f"entities that have other links, and it needs {MIN_STATEMENTS}. {advice}."
        )

    @cached_property
    def roles(self) -> dict[str, str]:
        return read_vocabulary(self.db).applied.roles

    def with_role(self, facts: FactGraph, *roles: str) -> list[int]:
        """The properties that give a class, a start time or the like."""
        return [n for n, name in enumerate(facts.properties) if self.roles.get(name) in roles]

    def train(self, options: TrainingOptions) -> tuple[FactModel, Row]:
        if self.shortfall:
            raise InputError(self.shortfall)
        learnt, held = hold_out(self.facts, options.seed)
        model, lists = FactModel.trained(learnt, held, options)
        save_model(model, self.path)
        ranks = lists.ranks(model.blend, held.questions, self.facts)
        row = {
            "id": self.path.stem,
            "kind": "reason-default",
            "scenes": len(self.facts),
            "validation_mrr": round(float(ranks.reciprocal().mean()), 4),
        }
        record_model(self.db, row | {"trained_at": self.workspace.stamp()})
        return model, row

    def model(self, *others: str) -> tuple[FactModel, Counts, list[Link]]:
        """The model, with room for every entity of the graph and these others; and the statements
        of the properties that it knows, counted and as they are stored."""
        model = load_model(FactModel, self.path)
        if model is None:
            log.info("No model has learnt this graph. Training one.")
            model = self.train(TrainingOptions())[0]
        known, facts, links = set(model.roles), [], []
        for fact, link in self.links.items():
            if link.property in known:
                pairs = zip(fact[3::2], fact[4::2], strict=True)
                facts.append(
                    fact[:3] + tuple(n for pair in pairs if pair[0] in known for n in pair)
                )
                links.append(link)
        if not facts:
            raise InputError("The model was trained on another graph. Run `kbgraph reason train`.")
        entities = dict.fromkeys([*model.words, *others])
        counts = Counts(FactGraph.number(facts, entities, model.roles))
        model.welcome(counts)
        return model, counts, links

    def _label(self, key: str) -> str:
        if key.startswith(YEAR):
            return key.removeprefix(YEAR)
        properties, entities = read_names(self.db, [key], [key])
        return properties.get(key) or entities.get(key) or key


def token(value: Value) -> str | None:
    """What the model calls an entity, or the year of a time."""
    if value.kind == "entity":
        return value.text
    moment = moments.read_moment(value.text, detail_of(value)) if value.kind == "time" else None
    return f"{YEAR}{moment.year}" if moment and moment.precision >= moments.YEAR else None


def qualifier_slots(text: str) -> list[tuple[str, Value]]:
    return [(name, value) for name, values in parse_qualifiers(text).items() for value in values]


def qualifier_tokens(text: str) -> Iterator[str]:
    for name, value in qualifier_slots(text):
        if found := token(value):
            yield from (name, found)
