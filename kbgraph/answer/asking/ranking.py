"""Order the facts of the entities that a question may mean. Scores are roughly log odds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import floor, inf, log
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
_LATER_VALUE = -0.7  # times the log of its place, so that a long list leaves room for other guesses
_CODE, _JOINS_TWO, _IN_THE_YEAR = -3.0, 2.0, 3.0
_MIRRORED = -3.0  # an incoming `capital of`, where the entity has a `capital` of its own
_USUAL_CLASS_FIT = 0.2
_NOT_OPEN = 0.55  # any short question is about this near to an open one
# An entity that the linker did not choose must have a property that fits, and be near the best.
_LEAST_FIT, _MOST_BEHIND = 0.35, 2.0
_YEAR = re.compile(r"(?<![\w.,])[12]\d{3}(?!\d)")
_FIRST = re.compile(r"\b(first|earliest)\b", re.IGNORECASE)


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
    by_time = _earliest if _FIRST.search(gist) else currency
    own = _NAME * log(max(guess.chance, 1e-3))
    mirrors = {f"{lead.name} of" for lead in leads if not lead.incoming}
    # "Who is the president of Norvia?" does not ask what that office is.
    is_office = not subject.tracked and any(
        each.subject.tracked and each.guess.is_linked and each.guess.overlaps(guess)
        for each in everyone
    )
    if subject.description and not is_office:
        openness = (max(fits[each] for each in OPEN_QUESTIONS) - _NOT_OPEN) / (1 - _NOT_OPEN)
        yield Ranked(own + _PROPERTY * openness + _CLASS * _USUAL_CLASS_FIT, candidate, subject)

    def class_fit(lead: Lead) -> float:
        return max(map(fits.__getitem__, lead.classes)) if lead.classes else _USUAL_CLASS_FIT

    def order(lead: Lead) -> tuple[object, ...]:
        asked_for = lead.other not in named, not _holds_in(lead.period, year)
        # Classes that fit about equally are left to how well known the entities are.
        alike = -round(class_fit(lead), 1), -lead.links_in, lead.other or "", lead.ref
        return asked_for, by_time(lead), alike

    for group in map_reduce(leads, lambda lead: (lead.property, lead.incoming)).values():
        if len(group) > 1:  # most are not, and the keys are most of the cost
            group.sort(key=order)
        first = group[0]
        score = own + _PROPERTY * fits[first.name] + _CLASS * class_fit(first)
        score += first.incoming * (_INCOMING + _MIRRORED * (first.name in mirrors))
        score += _CODE * (first.kind == "code")
        for place, lead in enumerate(group, 1):
            bonus = _JOINS_TWO * (lead.other in named) + _IN_THE_YEAR * _holds_in(lead.period, year)
            yield Ranked(score + bonus + _LATER_VALUE * log(place), candidate, lead)


def _earliest(lead: Lead) -> float:
    start, end, when, _ = lead.period
    return start or when or end or inf


def _holds_in(period: Period, year: int | None) -> bool:
    if year is None:
        return False
    start, end, when, _ = period
    if start is None and end is None:
        return when is not None and floor(when) == year
    return floor(start or year) <= year <= floor(end or year)
