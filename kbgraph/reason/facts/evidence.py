"""Puts into words what the graph says for or against a statement."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from kbgraph.reason.facts.graph import YEAR, FactGraph
from kbgraph.reason.facts.missing import SINGLE, WEAKEST_RULE
from kbgraph.reason.facts.rules import CAUTION, RoleRules, Rules

# A reason to doubt rests on at least this many others, and holds for this share of them.
FEWEST_CASES, WEAKEST_DOUBT = 10, 0.85
# One other case is a coincidence, and no rule.
FEWEST_HITS = 2


class Reason(NamedTuple):
    strength: float  # about the share of like cases that it holds for
    text: str


NO_REASON = Reason(0, "")


class Words:
    def __init__(self, facts: FactGraph, label: Callable[[str], str]) -> None:
        self.facts, self.label = facts, label

    def entity(self, number: int) -> str:
        name = self.facts.entities[number]
        return name.removeprefix(YEAR) if name.startswith(YEAR) else self.label(name)

    def role(self, role: int) -> str:
        return self.label(self.facts.properties[role % len(self.facts.properties)])

    def slot(self, role: int, value: int) -> str:
        return f"{self.role(role)}: {self.entity(value)}"

    def link(self, owner: int, role: int, value: int) -> str:
        subject, value = (owner, value) if role < len(self.facts.properties) else (value, owner)
        return f"{self.entity(subject)} has {self.slot(role, value).removeprefix('has ')}"

    def having(self, role: int, value: int) -> str:
        """What follows "that" for those with a trait. The number past the entities is any."""
        anything = value == len(self.facts.entities)
        if role < len(self.facts.properties):
            return f"have any {self.role(role)}" if anything else f"have {self.slot(role, value)}"
        return f"are the {self.role(role)} of {'anything' if anything else self.entity(value)}"


class Evidence:
    def __init__(self, rules: Rules, words: Words) -> None:
        self.rules, self.words, self.of = rules, words, cache(rules.of)

    def supporting(self, triple: ndarray) -> Reason:
        # In a tie the trait wins: a path through one hub says the same, less plainly.
        return max(self._for(*triple), key=lambda reason: reason.strength, default=NO_REASON)

    def against(self, triple: ndarray) -> Reason:
        reasons = (reason for reason in self._against(*triple) if reason.strength >= WEAKEST_DOUBT)
        return max(reasons, default=NO_REASON)

    def _for(self, subject: int, role: int, value: int) -> Iterator[Reason]:
        ruled, words, ends = self.of(role), self.words, (np.array([subject]), np.array([value]))
        _, traits, holders, cases, hits, _ = ruled.trait_support(*ends)
        # A rule that seldom applies to its trait's holders is the less telling.
        for n in _best(hits / (cases + 5) * (cases / (holders + 1)) ** 0.1 * (hits >= FEWEST_HITS)):
            yield Reason(
                hits[n] / (cases[n] + CAUTION),
                self._rule(ruled, traits[n], cases[n], f"{hits[n]:.0f} have this one"),
            )
        _, first, middle, second, _, cases, hits = ruled.path_support(*ends)
        for n in _best(hits / (cases + CAUTION) * (hits >= FEWEST_HITS)):
            path = words.link(subject, first[n], middle[n])
            if second[n] < self.rules.role_count:
                path += f", and {words.link(middle[n], second[n], value)}"
            yield Reason(
                hits[n] / (cases[n] + CAUTION),
                f"{path}; {hits[n]:.0f} of {cases[n]:.0f} such cases bear it out",
            )
        if (count := ruled.frequency[value]) >= FEWEST_HITS:
            others = len(ruled.holders)
            text = f"of {others} that have any {words.role(role)}, {count} have this one"
            yield Reason(count / (others + CAUTION), text)

    def _against(self, subject: int, role: int, value: int) -> Iterator[Reason]:
        ruled, words = self.of(role), self.words
        own = self._values(subject, role)
        others = own[own != value]
        if len(others) and ruled.single >= SINGLE and len(ruled.holders) >= FEWEST_CASES:
            rival = max(others, key=lambda other: self.supporting(np.array([subject, role, other])))
            yield Reason(
                ruled.single,
                f"it also has {words.slot(role, rival)}, and {(ruled.counts == 1).sum()} of the "
                f"{len(ruled.holders)} that have any have only one",
            )
        ends = np.array([subject]), np.array([value])
        _, traits, _, cases, hits, rivals = ruled.trait_support(*ends)
        shares = rivals / (cases + CAUTION) * (cases >= FEWEST_CASES) * (hits <= cases / 50)
        # One value among several does not stand in the place of the usual one.
        for n in _best(shares) if not len(others) or ruled.single >= WEAKEST_RULE else ():
            together = ruled.trait_tables[0][:, [traits[n]]]
            rival = together.argmax()
            count = together.max() - (rival in own)
            verdict = f"{count:.0f} have {words.entity(rival)} and {hits[n]:.0f} this one"
            yield Reason(shares[n], self._rule(ruled, traits[n], cases[n], verdict))
        expected = cases * ruled.frequency[value] / len(ruled.holders)
        shares = (expected - hits) / (expected + CAUTION)
        for n in _best(shares):
            verdict = f"{hits[n]:.0f} have this one, where chance would give {expected[n]:.0f}"
            yield Reason(shares[n], self._rule(ruled, traits[n], cases[n], verdict))
        yield from self._unmirrored(ruled, subject, value)

    def _unmirrored(self, ruled: RoleRules, subject: int, value: int) -> Iterator[Reason]:
        """The value's own statements nearly always answer one like this, and here do not."""
        rules, words = self.rules, self.words
        cases = rules.described[ruled.values].sum() - 1
        answers = ruled.path_tables[2][rules.inverse :, [rules.role_count]].toarray()[:, 0]
        role = int(answers.argmax())
        if (
            rules.described[value]
            and cases >= FEWEST_CASES
            and subject not in self._values(value, role)
        ):
            yield Reason(
                answers[role] / (cases + CAUTION),
                f"{words.entity(value)} lacks {words.slot(role, subject)}, though "
                f"{answers[role]:.0f} of {cases} such statements are answered so",
            )

    def _values(self, owner: int, role: int) -> ndarray:
        rules = self.rules
        _, rows = rules.by_slot.rows(np.array([owner * rules.role_count + role]))
        return rules.links.take(rows, 0)[:, 2]

    def _rule(self, ruled: RoleRules, trait: int, cases: float, verdict: str) -> str:
        having = self.words.having(self.rules.trait_roles[trait], self.rules.trait_values[trait])
        known = self.words.role(ruled.role)
        return f"of {cases:.0f} others that {having}, and a known {known}, {verdict}"


def _best(strengths: ndarray) -> list[int]:
    """The place of the greatest, if any is over 0."""
    return [int(strengths.argmax())] if (strengths > 0).any() else []
