"""Answers a question about an entity: first what the graph states, and then the model's guesses."""

import logging
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce
from numpy import ndarray

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.vocabulary import INSTANCE_OF
from kbgraph.reason.facts import missing
from kbgraph.reason.facts.evidence import NO_REASON, Evidence, Words
from kbgraph.reason.facts.given import Pairs, agrees, check, value_named
from kbgraph.reason.facts.graph import MOST_QUALIFIERS, VALUE, YEAR, Fact, FactGraph, Questions
from kbgraph.reason.facts.model import Counts
from kbgraph.reason.facts.qualifiers import SceneEvidence
from kbgraph.reason.facts.stored import StoredFacts, qualifier_slots, token
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.typed_values import attribute_meant
from kbgraph.sources.snaks import parse_qualifiers
from kbgraph.store.learned.suggestions import read_refused
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import read_entities
from kbgraph.workspace import Row, Workspace

log = logging.getLogger(__name__)

LEAST_CHANCE = 0.01
# The share of its facts that a graph is taken to lack, where an entity has some values already.
LACKING = 0.1
# The share of like cases that a guess's evidence holds for, alone and beside the entity's values.
WEAKEST_ALONE, WEAKEST_BESIDE = 0.1, 0.5


class Answer(NamedTuple):
    value: str
    label: str | None
    probability: float
    stated: bool
    evidence: str


def ask(
    workspace: Workspace,
    entity: str,
    attribute: str,
    given: Sequence[tuple[str, str]],
    find: str | None,
    top: int,
) -> list[Row]:
    if len(given) >= MOST_QUALIFIERS:
        raise InputError(f"Give at most {MOST_QUALIFIERS - 1} qualifiers.")
    db, display = workspace.db, current_display(workspace, redraw=False)
    subject = lookup.resolve(db, entity)
    held = read_entities(db, [subject])[subject]

    stored = StoredFacts(workspace, [subject])
    # A copy often lacks its properties' labels, but knows which of them are the times.
    by_role = {role.replace("_", " "): key for key, role in stored.roles.items()}

    def meant(name: str) -> str:
        name = name.strip()
        name = name.upper() if re.fullmatch(r"p\d+", name) else name
        try:
            return attribute_meant(db, display, held, name, new=False)
        except InputError:
            if name.casefold() in by_role:
                return by_role[name.casefold()]
            raise

    name = meant(attribute)
    statements = [
        edge.statement
        for edge in held.edges
        if edge.type == "ATTRIBUTE" and edge.statement.property == name
    ]
    statements.sort(key=lambda s: (s.rank != "preferred", -_latest_year(s), s.value, s.qualifiers))
    typed = [(meant(role), text.strip()) for role, text in given]
    pairs = [(key, value_named(db, stored.label, statements, key, text)) for key, text in typed]
    find = meant(find) if find else name
    check(pairs, name, find)
    matching = [s for s in statements if agrees(s, pairs, stored.roles)]
    if statements and not matching:
        log.info(
            "%s has %s, but in no statement that agrees with --given. Ask without it to see them.",
            stored.label(subject),
            stored.label(name),
        )
    asker = Asker(stored, subject, name, list(dict.fromkeys(pairs)), statements)
    answers = list(asker.value(matching) if find == name else asker.qualifier(matching, find))
    answers.sort(key=lambda answer: (not answer.stated, -answer.probability))
    stated = sum(answer.stated for answer in answers)
    shown = answers[: min(stated, top)] + answers[stated : stated + top]
    if not shown:
        log.info("The graph states no answer, and gives no evidence for one.")
    return [{"rank": rank} | answer._asdict() for rank, answer in enumerate(shown, 1)]


class Asker:
    def __init__(
        self, stored: StoredFacts, subject: str, name: str, given: Pairs, held: list[Statement]
    ) -> None:
        self.stored, self.subject, self.name = stored, subject, name
        self.held = {token(statement.value) for statement in held}
        self.values = [value for key, value in given if key == name]
        self.given = [pair for pair in given if pair[0] != name]

    def value(self, statements: list[Statement]) -> Iterator[Answer]:
        for statement in statements:
            yield self._stated(statement, statement.value)
        refused = read_refused(self.stored.db, [self.subject])
        stated = {token(statement.value) for statement in statements}
        if (self.subject, self.name, None) in refused and not self.given:
            return
        lacking = 1 - (1 - LACKING) ** len(self.held) if self.held else 1
        # The subject stands in for the value, which is masked.
        for value, chance, text in self._guesses([(self.subject, self.given)], None):
            if value not in stated and (self.subject, self.name, value) not in refused:
                yield from self._guess(value, chance * lacking, text)

    def qualifier(self, statements: list[Statement], find: str) -> Iterator[Answer]:
        scenes = [] if statements else [(value, self.given) for value in self.values]
        if not (statements or scenes):
            raise InputError(
                f"{self.subject} has no such statement. Say which value you mean, as in "
                f"--given {self.name}=VALUE."
            )
        for statement in statements:
            values = parse_qualifiers(statement.qualifiers).get(find, [])
            yield from (self._stated(statement, value) for value in values)
            if not values and (main := token(statement.value)):
                scenes.append((main, _pairs(statement)[: MOST_QUALIFIERS - 1]))
        for value, chance, text in self._guesses(scenes, find) if scenes else ():
            yield from self._guess(value, chance, text)

    def _stated(self, statement: Statement, value: Value) -> Answer:
        label = self.stored.label
        slots = [(self.name, token(statement.value))] * (value != statement.value)
        # The years come first: they tell the present value from the former ones.
        slots += sorted(_pairs(statement), key=lambda pair: not pair[1].startswith(YEAR))
        grouped = map_reduce((slot for slot in slots if slot[1]), itemgetter(0), itemgetter(1))
        details = [f"{label(key)}: {', '.join(map(label, each))}" for key, each in grouped.items()]
        name = token(value)
        shown = label(name) if name else None
        return Answer(
            value.text, shown, 1.0, True, "; ".join([f"stated, {statement.rank} rank", *details])
        )

    def _guess(self, value: str, chance: float, text: str) -> Iterator[Answer]:
        if chance >= LEAST_CHANCE:
            yield Answer(value.removeprefix(YEAR), self.stored.label(value), chance, False, text)

    def _guesses(
        self, scenes: list[tuple[str, Pairs]], find: str | None
    ) -> Iterator[tuple[str, float, str]]:
        """For each value with its qualifiers: the candidates that have evidence, and that."""
        if self.stored.shortfall:
            log.warning(self.stored.shortfall)
            return
        asked = [self.name, *dict(self.given), *filter(None, [find])]
        if unused := [name for name in asked if name not in self.stored.facts.properties]:
            log.info("No statement has an entity or a year as %s, so none is guessed.", unused[0])
            return
        names = [name for value, pairs in scenes for _, name in [(self.name, value), *pairs]]
        model, counts, _ = self.stored.model(self.subject, *names)
        facts = counts.facts
        if new := [name for name in asked if name not in facts.properties]:
            log.warning(
                "%s is new since training. For guesses, run `kbgraph reason train`.", new[0]
            )
            return
        weakest = WEAKEST_BESIDE if self.held and not find else WEAKEST_ALONE
        words = Words(facts, self.stored.label)
        ruled, scenic = Evidence(counts.rules, words), SceneEvidence(counts, words)
        for value, pairs in scenes:
            pairs = [pair for pair in pairs if pair[0] in facts.properties]
            question = _question(facts, (self.subject, self.name, value), pairs, find)
            (candidates,), (chances,) = model.guesses(counts, question)
            filled = question.filled(candidates[None])
            allowed = True if find else self._allowed(counts, filled.triples)
            for n in np.flatnonzero(allowed & (chances >= LEAST_CHANCE)):
                reason = (
                    scenic.supporting(filled.take(np.array([n]))) if find or pairs else NO_REASON
                )
                if not find:
                    reason = max(reason, ruled.supporting(filled.triples[n]))
                about = f"for {self.stored.label(value)}: " if len(scenes) > 1 else ""
                if reason.strength >= weakest:
                    yield facts.entities[candidates[n]], float(chances[n]), about + reason.text

    def _allowed(self, counts: Counts, triples: ndarray) -> ndarray:
        ruled, (subjects, _, values) = counts.rules.of(triples[0, 1]), triples.T
        suited = missing.suits(
            ruled, subjects, values, self.stored.with_role(counts.facts, INSTANCE_OF)
        )
        room = missing.has_room(ruled, subjects, values) | (ruled.stated(subjects, values) > 0)
        allowed: ndarray = suited & room if self.held else suited
        return allowed


def _question(facts: FactGraph, triple: Fact, pairs: Pairs, find: str | None) -> Questions:
    pairs = [*pairs, (find, triple[0])] if find else pairs
    fact = triple + tuple(name for pair in pairs for name in pair)
    questions = FactGraph.number([fact], facts.entities, facts.properties).questions
    role = (
        2 * len(facts.properties) + facts.properties.index(find) if find else questions.asked[VALUE]
    )
    return questions.take(np.flatnonzero(questions.asked == role)[:1])


def _pairs(statement: Statement) -> Pairs:
    values = qualifier_slots(statement.qualifiers)
    return [(key, name) for key, value in values if (name := token(value))]


def _latest_year(statement: Statement) -> float:
    years = (int(name[1:]) for _, name in _pairs(statement) if name.startswith(YEAR))
    return max(years, default=np.inf)
