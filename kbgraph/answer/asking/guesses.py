"""The entities that a question may be about.

The linker keeps what is likely by its name alone. A namesake, or a title made of ordinary words,
can still prove right by having the fact that is asked for, so the runners-up are kept too.
"""

import re
from math import exp
from typing import NamedTuple

from kbgraph.demand.linking.linker import Link, Linker, Scan
from kbgraph.demand.linking.words import span

_LEAST_SCORE = -2.5  # of a phrase, in log odds
_LEAST_SHARE = 0.08  # among namesakes
_MOST = 6
_ID = re.compile(r"\b(\w+:)?[Qq]([1-9]\d*)\b")


class Guess(NamedTuple):
    id: str
    start: int
    end: int
    chance: float
    is_linked: bool
    is_respelt: bool = False  # the question has only something like its name

    def overlaps(self, other: "Guess") -> bool:
        return self.start < other.end and other.start < self.end


def guess(linker: Linker, question: str, scan: Scan, links: list[Link]) -> list[Guess]:
    """Those that were linked first, and then the likeliest."""
    found = [Guess(link.id, link.start, link.end, link.score, True) for link in links]
    # Beside a name, "Q4" is as likely to be a quarter of the year.
    ids = ((linker.index.resolve(m.expand(r"\1Q\2")), m.span()) for m in _ID.finditer(question))
    found += [Guess(key, *place, 0.5, not links) for key, place in ids if key]
    query, exact, near = scan.query, set[str](), set[str]()
    for mention in scan.candidates:
        if mention.score < _LEAST_SCORE:
            continue
        start, end = span(question, mention.start, mention.end)
        senses = linker.index.name(mention.key).senses
        is_exact = query and query.key.startswith(mention.key, query.offsets[mention.start])
        (exact if is_exact else near).update(sense.id for sense in senses)
        total = sum(exp(sense.score) for sense in senses)
        found += [
            Guess(sense.id, start, end, share / (1 + exp(-mention.score)), False)
            for sense in senses
            if (share := exp(sense.score) / total) >= _LEAST_SHARE
        ]
    best: dict[str, Guess] = {}
    for each in sorted(found, key=lambda each: (not each.is_linked, -each.chance)):
        if each.is_linked or not any(_is_inside(each, other) for other in found):
            best.setdefault(each.id, each._replace(is_respelt=each.id in near - exact))
    return list(best.values())[:_MOST]


def _is_inside(part: Guess, whole: Guess) -> bool:
    return part.overlaps(whole) and part.end - part.start < whole.end - whole.start
