"""The evidence that other statements give for a qualifier, and the qualifiers that are missing."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy import ndarray

from kbgraph.graph.sparse import incidence
from kbgraph.phrases import counted
from kbgraph.reason.encoder import PADDING
from kbgraph.reason.facts.arrays import Lookup, batches, hashed
from kbgraph.reason.facts.evidence import FEWEST_HITS, NO_REASON, Reason, Words
from kbgraph.reason.facts.graph import MOST_QUALIFIERS, QUALIFIERS, SUBJECT, VALUE, Questions
from kbgraph.reason.facts.missing import MARGIN, WEAKEST_RULE
from kbgraph.reason.facts.model import Counts, FactModel
from kbgraph.reason.facts.rules import CAUTION

# A qualifier is looked for where at least this share of its property's statements have it.
USUAL = 0.2


class SceneEvidence:
    def __init__(self, counts: Counts, words: Words) -> None:
        self.counts, self.words, self.answers = counts, words, cache(self._answers)
        facts = counts.facts
        self.scenes, places = np.nonzero(facts.values[:, QUALIFIERS:] != PADDING)
        roles, values = (t[self.scenes, places + QUALIFIERS] for t in (facts.roles, facts.values))
        ends = facts.values[self.scenes, :QUALIFIERS].T
        self.slots = Lookup(hashed(*ends, roles, values))
        # By qualifier: how often the mirror statement has one too, and how often the same.
        both = np.isin(hashed(*ends[::-1], roles), hashed(*ends, roles))
        same = self.slots.count(hashed(*ends[::-1], roles, values)) > 0
        size = 3 * len(facts.properties)
        self.compared, self.agreeing = (np.bincount(roles[k], minlength=size) for k in (both, same))

    def supporting(self, question: Questions) -> Reason:
        """For one question, with the answer in its place."""
        return max([self.mirrored(question), *self._ruled(question)])

    def mirrored(self, question: Questions) -> Reason:
        """The statement in the other direction has the qualifier that is asked for, or is given."""
        facts, (roles,), (values,), (place,) = self.counts.facts, *question
        places = np.flatnonzero(values != PADDING)[QUALIFIERS:] if place < QUALIFIERS else [place]
        reasons = [NO_REASON]
        for role, value in zip(roles[places], values[places], strict=True):
            key = hashed(values[[VALUE]], values[SUBJECT], role, value)
            for row in self.scenes[self.slots.rows(key)[1]]:
                own, other = roles[VALUE], facts.roles[row, VALUE]
                # When someone became a country's head says nothing of when they became its citizen.
                if own != other and not (self.answers(own, other) and self.answers(other, own)):
                    continue
                link = self.words.link(values[VALUE], other, values[SUBJECT])
                hits, cases = self.agreeing[role], self.compared[role]
                text = (
                    f"{link}, with {self.words.slot(role, value)}; {hits} of {cases} mirrors agree"
                )
                reasons.append(Reason(hits / (cases + CAUTION), text))
        return max(reasons)

    def _answers(self, role: int, other: int) -> bool:
        """Whether the values of one property mostly point back by the other."""
        ruled = self.counts.rules.of(role)
        answered = self.counts.rules.of(other).stated(ruled.values, ruled.owners).sum()
        return bool(2 * answered > self.counts.rules.described[ruled.values].sum())

    def _ruled(self, question: Questions) -> Iterator[Reason]:
        words, (roles,), (values,) = self.words, *question[:2]
        _, cases, hits = self.counts.scenes.support(question)
        for place, count, agreeing in zip(np.flatnonzero(question.given), cases, hits, strict=True):
            cue = words.slot(roles[place], values[place])
            if place == SUBJECT:
                cue = f"{words.role(roles[place])} of {words.entity(values[place])}"
            if agreeing >= FEWEST_HITS:
                yield Reason(
                    agreeing / (count + CAUTION),
                    f"of {counted(count, 'statement')} with {cue}, and a known "
                    f"{words.role(question.asked[0])}, {agreeing} have this one",
                )


def missing_qualifiers(
    model: FactModel, evidence: SceneEvidence, rows: ndarray, dates: list[int]
) -> Iterator[tuple[int, int, int, Reason]]:
    """For these statements: the row, the property, the value, and the reason with its chance.

    `dates` are properties such as the start time. That others began in a year does not show that
    this did, so only the mirror statement gives one.
    """
    counts, facts = evidence.counts, evidence.counts.facts
    origins, questions = _gaps(counts, rows)
    for part in batches(np.arange(len(origins)), 2048) if len(origins) else ():
        candidates, chances = model.guesses(counts, questions.take(part))
        filled = questions.take(part).filled(candidates[:, :1])
        for n in np.flatnonzero(chances[:, 0] > 0.2):
            name = filled.asked[n] % len(facts.properties)
            reason = evidence.mirrored if name in dates else evidence.supporting
            strength, text = reason(filled.take(np.array([n])))
            if strength >= WEAKEST_RULE:
                chance = MARGIN * min(strength, chances[n, 0])
                yield origins[part[n]], name, candidates[n, 0], Reason(chance, text)


def _gaps(counts: Counts, rows: ndarray) -> tuple[ndarray, Questions]:
    """A question for each usual qualifier that one of these statements lacks, with its row."""
    facts = counts.facts
    scenes, places = np.nonzero(facts.values[:, QUALIFIERS:] != PADDING)
    size = 3 * len(facts.properties)
    has = incidence(scenes, facts.roles[scenes, places + QUALIFIERS], len(facts), size).minimum(1)
    kind = incidence(np.arange(len(facts)), facts.roles[:, VALUE], len(facts), size)
    usual = (kind.T @ has).multiply(1 / (kind.sum(0)[:, None] + 10)) >= USUAL
    lengths = (facts.values != PADDING).sum(1)
    # A statement with the most that a scene holds may have more.
    rows = rows[lengths[rows] < QUALIFIERS + MOST_QUALIFIERS]
    index, asked = (kind[rows] @ usual > has[rows]).nonzero()
    rows, room = rows[index], [(0, 0), (0, 1)]
    roles = np.pad(facts.roles[rows], room)
    values = np.pad(facts.values[rows], room, constant_values=PADDING)
    slots = np.arange(len(rows)), lengths[rows]
    roles[slots], values[slots] = asked, 0
    return rows, Questions(roles, values, lengths[rows])
