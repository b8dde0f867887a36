"""Makes the three kinds of suggestion, each with its evidence, and carries one out."""

import logging
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy import ndarray

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.graph.derived.vocabulary import INSTANCE_OF
from kbgraph.reason.facts import missing
from kbgraph.reason.facts.doubts import LEAST_DOUBT, doubts
from kbgraph.reason.facts.evidence import Evidence, Words
from kbgraph.reason.facts.graph import YEAR, FactGraph
from kbgraph.reason.facts.qualifiers import SceneEvidence, missing_qualifiers
from kbgraph.reason.facts.rules import Rules
from kbgraph.reason.facts.stored import StoredFacts
from kbgraph.refresh import corrections
from kbgraph.refresh.typed_values import time_meant
from kbgraph.sources.snaks import format_snak, parse_qualifiers
from kbgraph.store.learned.suggestions import Suggestion, read_refused
from kbgraph.workspace import Row, Workspace

log = logging.getLogger(__name__)


def suggest(stored: StoredFacts, top: int) -> list[Suggestion]:
    if stored.shortfall:
        raise InputError(stored.shortfall)
    finder = Finder(stored)
    kinds = finder.missing(), finder.qualifiers(), finder.doubtful()
    found = [suggestion for kind in kinds for suggestion in islice(kind, top)]
    if not found:
        log.info("The graph gives too little evidence for any suggestion about these entities.")
    return found


class Finder:
    """Each kind comes surest first. Rules are drawn only from what holds now: that a city was
    once in an empire puts nobody who was born there in it."""

    def __init__(self, stored: StoredFacts) -> None:
        self.stored, self.examined = stored, set(stored.about)
        current = (link for link in stored.links.values() if link.current)
        triples = ((s, p, value.text) for s, p, value, *_ in current if value.kind == "entity")
        self.facts = FactGraph.number(triples, stored.facts.entities, stored.facts.properties)
        self.rules = Rules(self.facts)
        self.evidence = Evidence(self.rules, Words(self.facts, stored.label))
        self.subjects = np.flatnonzero([name in self.examined for name in self.facts.entities])

    def missing(self) -> Iterator[Suggestion]:
        classes = self.stored.with_role(self.facts, INSTANCE_OF)
        triples, scores = missing.offers(self.rules, self.subjects, classes)
        refused = read_refused(self.stored.db, list(self.examined))
        refused |= {(s, p, value.text) for s, p, value, *_ in self.stored.links.values()}
        for triple, (s, p, o), score in self._surest(triples, scores):
            if (s, p, o) not in refused and (s, p, None) not in refused:
                yield Suggestion("missing", s, p, o, score, self.evidence.supporting(triple).text)

    def doubtful(self) -> Iterator[Suggestion]:
        triples = self.facts.triples[np.isin(self.facts.triples[:, 0], self.subjects)]
        if not len(triples):
            return
        # A qualifier is how an editor marks an odd value as meant.
        meant = {
            (k.subject, k.property, k.value.text)
            for k in self.stored.links.values()
            if k.qualifiers
        }
        scores = doubts(self.facts, triples)
        likely = scores >= LEAST_DOUBT
        for triple, (s, p, o), score in self._surest(triples[likely], scores[likely]):
            if (s, p, o) not in meant and (text := self.evidence.against(triple).text):
                yield Suggestion("doubtful", s, p, o, score, text)

    def qualifiers(self) -> Iterator[Suggestion]:
        if not any(fact[3:] for fact in self.stored.links):
            return
        model, counts, links = self.stored.model()
        facts, found = counts.facts, []
        rows = np.flatnonzero(
            [k.subject in self.examined and k.value.kind == "entity" for k in links]
        )
        evidence = SceneEvidence(counts, Words(facts, self.stored.label))
        dates = self.stored.with_role(facts, START, END, WHEN)
        for row, role, number, (score, text) in missing_qualifiers(model, evidence, rows, dates):
            link, name, value = links[row], facts.properties[role], facts.entities[number]
            # It may have the qualifier with a value that is no token, such as an unknown one.
            if score >= missing.LEAST_SCORE and name not in parse_qualifiers(link.qualifiers):
                about = link.subject, link.property, link.value.text
                given = int(value.removeprefix(YEAR)) if value.startswith(YEAR) else value
                found.append(
                    Suggestion(
                        "qualifier", *about, float(score), text, name, given, link.qualifiers
                    )
                )
        yield from sorted(found, key=lambda suggestion: -suggestion.score)

    def _surest(
        self, triples: ndarray, scores: ndarray
    ) -> Iterator[tuple[ndarray, tuple[str, str, str], float]]:
        entities, properties = self.facts.entities, self.facts.properties
        for row in np.argsort(-scores, kind="stable"):
            s, p, o = triples[row]
            yield triples[row], (entities[s], properties[p], entities[o]), float(scores[row])


def apply(workspace: Workspace, suggestion: Suggestion) -> list[Row]:
    entity, name, value = suggestion.entity, suggestion.property, suggestion.value
    if suggestion.kind == "missing":
        return corrections.pin(workspace, entity, name, value, add=True)
    if suggestion.kind == "doubtful":
        return corrections.suppress(workspace, entity, name, value)
    given, before = suggestion.qualifier_value, suggestion.qualifiers or ""
    snak = format_snak(Value("entity", given) if isinstance(given, str) else time_meant(str(given)))
    statement = Statement(name, Value("entity", value), qualifiers=before)
    return corrections.qualify(workspace, entity, statement, {suggestion.qualifier or "": [snak]})
