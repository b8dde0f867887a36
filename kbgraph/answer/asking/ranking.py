"""Order the facts of the entities that a question may mean. Scores are roughly log odds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import log
from typing import NamedTuple

from more_itertools import map_reduce

from kbgraph.answer.asking.guesses import Guess
from kbgraph.answer.facts import currency
from kbgraph.store.read.facts import Lead, Period, Subject

# What a question that asks for nothing in particular is near to.
OPEN_QUESTIONS = ("what is", "who is", "tell me about")

# These five were chosen on the tuning half of benchmarks/ask.py.
_NAME, _PROPERTY, _CLASS = 0.8, 14.0, 4.0
_INCOMING = -0.3
_LATER_VALUE = (
    -0.7
)  # times the log of its place, so that a long list leaves room for a second guess
_CODE, _JOINS_TWO = -1.5, 2.0
_USUAL_CLASS_FIT = 0.2
_NOT_OPEN = 0.55  # any short question is about this near to an open one
# An entity that the linker did not choose must have a property that fits, and be near the best.
_LEAST_FIT, _MOST_BEHIND = 0.35, 2.0
_YEAR = re.compile(r"(?<![\w.,])[12]\d{3}(?!\d)")


class Candidate(NamedTuple):
    guess: Guess
    subject: Subject
    gist: str
    leads: list[Lead]
    fits: Mapping[str, float]  # of the leads' names and classes, and of the open questions

    @property
    def best_fit(self) -> float:
        return max((self.fits[lead.name] for lead in self.leads), default=0)


class Ranked(NamedTuple):
    score: float
    about: Candidate
    what: Lead | Subject  # a subject stands for its description


def rank(candidates: Sequence[Candidate]) -> list[Ranked]:
    plausible = [each for each in candidates if each.guess.is_linked or each.best_fit >= _LEAST_FIT]
    scored = [list(_scored(each, plausible)) for each in plausible]
    bests = [max((each.score for each in own), default=-1e9) for own in scored]
    kept = [
        each
        for candidate, own, best in zip(plausible, scored, bests, strict=True)
        if candidate.guess.is_linked or best >= max(bests) - _MOST_BEHIND
        for each in own
    ]
    return sorted(kept, key=lambda each: -each.score)


def _scored(candidate: Candidate, everyone: Sequence[Candidate]) -> Iterator[Ranked]:
    guess, subject, gist, leads, fits = candidate
    named = {each.guess.id for each in everyone if not each.guess.overlaps(guess)}
    year = next(map(int, _YEAR.findall(gist)), None)
    own = _NAME * log(max(guess.chance, 1e-3))
    if subject.description:
        openness = (max(fits[each] for each in OPEN_QUESTIONS) - _NOT_OPEN) / (1 - _NOT_OPEN)
        yield Ranked(own + _PROPERTY * openness + _CLASS * _USUAL_CLASS_FIT, candidate, subject)

    def class_fit(lead: Lead) -> float:
        return max(map(fits.__getitem__, lead.classes), default=_USUAL_CLASS_FIT)

    def order(lead: Lead) -> tuple[object, ...]:
        asked_for = lead.other in named, _holds_in(lead.period, year)
        # Classes that fit about equally are left to how well known the entities are.
        alike = -round(class_fit(lead), 1), -lead.links_in, lead.other or "", lead.ref
        return not asked_for[0], not asked_for[1], *currency(lead), *alike

    for group in map_reduce(leads, lambda lead: (lead.property, lead.incoming)).values():
        first, *_ = group = sorted(group, key=order)
        score = own + _PROPERTY * fits[first.name] + _CLASS * class_fit(first)
        score += _INCOMING * first.incoming + _CODE * first.is_code
        for place, lead in enumerate(group, 1):
            bonus = _JOINS_TWO * (lead.other in named)
            yield Ranked(score + bonus + _LATER_VALUE * log(place), candidate, lead)


def _holds_in(period: Period, year: int | None) -> bool:
    start, end, when, _ = period
    if year is None or (start is None and end is None):
        return year is not None and when == year
    return (start or year) <= year <= (end or year)
