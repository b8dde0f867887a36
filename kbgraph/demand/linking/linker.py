"""Find the entities that a query names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from heapq import nlargest
from math import exp
from operator import mul
from typing import NamedTuple, cast

from rapidfuzz.distance import OSA

from kbgraph.demand.linking.evidence import (
    CONTEXT_WEIGHT,
    PHRASE_WEIGHTS,
    SUBSET_NAME_BESIDE,
    PhraseEvidence,
)
from kbgraph.demand.linking.index import MOST_WORDS_MISSPELT, Names
from kbgraph.demand.linking.query import (
    EXACT,
    PLURAL,
    PRONOUNS,
    TokenizedQuery,
    Variation,
    read_word,
)
from kbgraph.demand.linking.senses import LONGEST_NAME, Standing
from kbgraph.demand.linking.sparql import direct_ids
from kbgraph.demand.linking.unmatched import unmatched_names
from kbgraph.demand.linking.words import GRAMMAR, RARE, sound, span, split
from kbgraph.settings.demand import DemandSettings

LONGEST_QUERY = 1000
# In log odds. F1 is highest when a match is taken at a chance of about half the F1 itself.
_THRESHOLD = -0.5
# A question is about something, so its best candidate needs less.
_LONE_THRESHOLD = -1.2
# A word straight after a name often only says which one is meant: "cleveland ohio".
_QUALIFIER_THRESHOLD = 0.8
_LETTERS_PER_EDIT = 4
_MOST_EDITS = 2
# A word more frequent than this is never taken for a typo.
_MOST_SUSPECT = 5.2
_PAPER_SHORTEST = 10


class Mention(NamedTuple):
    """The words `start:end` of a query, read as the name with that key."""

    start: int
    end: int
    key: str
    evidence: PhraseEvidence
    score: float


class Link(NamedTuple):
    """An entity that a text names, in its characters `start:end`."""

    id: str
    label: str
    text: str
    start: int
    end: int
    score: float  # roughly, the chance that it is meant
    standing: Standing


class LinkedQuery(NamedTuple):
    """What a query asks about, in the order of its text."""

    entities: Sequence[str]  # the tracked ones
    unmatched: Sequence[str]  # phrases that look like names, but name nothing that is known
    untracked: Sequence[str] = ()


class Scan(NamedTuple):
    """A text's words, and every phrase in them that may be a name."""

    query: TokenizedQuery | None
    candidates: list[Mention]


class Linker:
    def __init__(self, index: Names, settings: DemandSettings) -> None:
        self.index, self.settings = index, settings
        beside = PHRASE_WEIGHTS.name_beside + index.untracked_share * SUBSET_NAME_BESIDE
        self._weights = PHRASE_WEIGHTS._replace(name_beside=beside)
        self._word = lru_cache(20_000)(partial(read_word, vocabulary=index.vocabulary))
        self._link_names = lru_cache(10_000)(self._match)

    def link(self, text: str) -> LinkedQuery:
        if (ids := direct_ids(text)) is None:
            return self._link_names(text[:LONGEST_QUERY])
        known = {id: self.index.resolve(id) for id in ids}
        return self._by_standing(filter(None, known.values()), [id for id in ids if not known[id]])

    def links(self, text: str, scan: Scan | None = None) -> list[Link]:
        """What `link` finds, in full. An entity that is named twice has its first place."""
        found: dict[str, Link] = {}
        for id, start, end, score in self._places(text, scan):
            label, standing = self.index.label(id), cast(Standing, self.index.standing(id))
            found.setdefault(id, Link(id, label, text[start:end], start, end, score, standing))
        return list(found.values())

    def _places(self, text: str, scan: Scan | None) -> Iterator[tuple[str, int, int, float]]:
        if (ids := direct_ids(text)) is not None:
            for given in ids:
                if id := self.index.resolve(given):
                    place = re.search(rf"{given}(?!\d)", text)
                    yield id, *(place.span() if place else (0, len(text))), 1.0
            return
        query, candidates = scan or self.scan(text)
        if query and self._accepts(text := text[:LONGEST_QUERY], query):
            for mention in self._mentions(query, candidates):
                id, share = self._entity(query, mention)
                chance = share / (1 + exp(-mention.score))
                yield id, *span(text, mention.start, mention.end), round(chance, 3)

    def _match(self, text: str) -> LinkedQuery:
        if not ((query := self.read(text)) and self._accepts(text, query)):
            return LinkedQuery((), ())
        mentions = self._mentions(query, self.candidates(query))
        ids = [self._entity(query, mention)[0] for mention in mentions]
        return self._by_standing(ids, unmatched_names(query, _covered(mentions)))

    def _mentions(self, query: TokenizedQuery, candidates: list[Mention]) -> list[Mention]:
        chosen = choose_mentions(candidates)
        if self.index.all_tracked or "of" not in query.folded:
            return chosen
        # Of "the president of Brazil" the graph may have only the name, and the facts of Brazil.
        return sorted(
            chosen
            + [
                inner
                for outer in chosen
                if not query.marked[outer.start]
                for inner in candidates
                if outer.start < inner.start - 1 and inner.end == outer.end
                if query.folded[inner.start - 1] == "of" and inner.score > _THRESHOLD
                if self._is_tracked(query, inner) and not self._is_tracked(query, outer)
            ]
        )

    def _is_tracked(self, query: TokenizedQuery, mention: Mention) -> bool:
        return self.index.standing(self._entity(query, mention)[0]) == "tracked"

    def _by_standing(self, ids: Iterable[str], unmatched: Sequence[str]) -> LinkedQuery:
        if self.index.all_tracked:
            return LinkedQuery(tuple(dict.fromkeys(ids)), unmatched)
        tracked, others = list[str](), list[str]()
        for id in dict.fromkeys(ids):
            (tracked if self.index.standing(id) == "tracked" else others).append(id)
        return LinkedQuery(tuple(tracked), unmatched, tuple(others))

    def _accepts(self, text: str, query: TokenizedQuery) -> bool:
        return not self.settings.paper_filter or _passes_paper_filter(text, query)

    def scan(self, text: str) -> Scan:
        """Most of the work of `links`, for a caller who also wants the runners-up."""
        query = self.read(text[:LONGEST_QUERY])
        return Scan(query, self.candidates(query) if query else [])

    def read(self, text: str) -> TokenizedQuery | None:
        words = list(map(self._word, split(text)))
        return TokenizedQuery(words, self.index.vocabulary) if words else None

    def candidates(self, query: TokenizedQuery) -> list[Mention]:
        """Every phrase that is a name or close to one, likely or not."""
        found = list(self._exact(query))
        if self.settings.typos:
            long_names = [m for m in found if m.end - m.start > 1 and m.score > _THRESHOLD]
            found += self._misspelt(query, _covered(long_names))
        return found

    def _exact(self, query: TokenizedQuery) -> Iterator[Mention]:
        ends = {offset: end for end, offset in enumerate(query.offsets)}
        for start, offset in enumerate(query.offsets[:-1]):
            for key in self.index.keys_starting(query.key[offset : offset + LONGEST_NAME]):
                stop = offset + len(key)
                if stop in ends:
                    end, variation = ends[stop], EXACT
                elif stop + 1 in ends and query.key[stop] == "s" and len(key) > 2:
                    end, variation = ends[stop + 1], PLURAL
                else:
                    continue
                if query.is_grammar(start, end):
                    continue
                # "john adams" is not Douglas Adams.
                if not (self.index.name(key).surname_only and query.may_be_given_name(start - 1)):
                    yield self._mention(query, start, end, key, variation)

    def _misspelt(self, query: TokenizedQuery, taken: set[int]) -> Iterator[Mention]:
        """Names in which one word is misspelt."""
        for suspect, word in enumerate(query.folded):
            frequency = query.frequency[suspect]
            if frequency > _MOST_SUSPECT or suspect in taken or query.unspaced[suspect]:
                continue
            if not word.isalpha():
                continue
            # Only a rare word may lengthen a name already found, as in "martin luther kinng".
            for start, end in _windows(query, suspect, set() if frequency < RARE else taken):
                yield from self._near(query, start, end, suspect)

    def _near(self, query: TokenizedQuery, start: int, end: int, suspect: int) -> Iterator[Mention]:
        typed, letters = query.typed(start, end), len(query.folded[suspect])
        most = min(len(typed) // _LETTERS_PER_EDIT, (letters + 1) // 3, _MOST_EDITS)
        keys = self.index.keys_near(query.folded[start:end], suspect - start) if most else []
        # A large graph has dozens of names near a word, and the query says the same of most.
        weighed: dict[tuple[float, int, bool], tuple[PhraseEvidence, float]] = {}
        for key in keys:
            if 0 < (edits := OSA.distance(typed, key)) <= most:
                name, same_sound = self.index.name(key), sound(typed) == sound(key)
                if (case := (name.lower_case, edits, same_sound)) not in weighed:
                    variation = Variation(False, edits, suspect, same_sound)
                    weighed[case] = self._weigh(query.evidence(start, end, name, variation))
                evidence, weight = weighed[case]
                yield Mention(start, end, key, evidence, name.score + weight)

    def _mention(
        self, query: TokenizedQuery, start: int, end: int, key: str, variation: Variation
    ) -> Mention:
        name = self.index.name(key)
        evidence, weight = self._weigh(query.evidence(start, end, name, variation))
        score = name.score + weight
        # A query that is a name and nothing else asks about it, however ordinary the name.
        whole = end - start == query.size and variation is EXACT
        return Mention(start, end, key, evidence, max(score, 0) if whole else score)

    def _weigh(self, evidence: PhraseEvidence) -> tuple[PhraseEvidence, float]:
        return evidence, sum(map(mul, evidence, self._weights))

    def _entity(self, query: TokenizedQuery, mention: Mention) -> tuple[str, float]:
        """The likeliest of the namesakes, and its share of their odds."""
        senses = self.index.name(mention.key).senses
        if len(senses) == 1:
            return senses[0].id, 1
        around = query.folded[: mention.start] + query.folded[mention.end :]
        scores = [s.score + CONTEXT_WEIGHT * len(s.context.intersection(around)) for s in senses]
        best = max(scores)
        return senses[scores.index(best)].id, 1 / sum([exp(score - best) for score in scores])


def choose_mentions(candidates: list[Mention]) -> list[Mention]:
    """The likely mentions in the query's order. Of those that overlap, the longest is kept."""
    likely = [mention for mention in candidates if mention.score > _THRESHOLD]
    if not likely:
        asked = [m for m in candidates if m.evidence.in_sentence and m.score > _LONE_THRESHOLD]
        return nlargest(1, asked, key=lambda mention: mention.score)
    chosen: list[Mention] = []
    for mention in sorted(likely, key=lambda m: (m.start - m.end, -m.score)):
        if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
            chosen.append(mention)
    ends = {mention.end for mention in chosen}
    return sorted(
        mention
        for mention in chosen
        if not (mention.start in ends and mention.evidence.one_word)
        or mention.score > _QUALIFIER_THRESHOLD
    )


def _covered(mentions: list[Mention]) -> set[int]:
    return {position for mention in mentions for position in range(mention.start, mention.end)}


def _windows(query: TokenizedQuery, suspect: int, taken: set[int]) -> Iterator[tuple[int, int]]:
    """The runs of words around a suspect one that could be a name."""
    frequency = query.frequency
    if frequency[suspect] < RARE:
        yield suspect, suspect + 1
    for start in range(suspect, max(suspect - MOST_WORDS_MISSPELT, -1), -1):
        if start in taken:
            return
        if frequency[start] >= GRAMMAR:
            continue
        for last in range(max(suspect, start + 1), min(start + MOST_WORDS_MISSPELT, query.size)):
            if last in taken:
                break
            if frequency[last] < GRAMMAR and (
                last == start + 1 or max(frequency[start], frequency[last]) < _MOST_SUSPECT
            ):
                yield start, last + 1


def _passes_paper_filter(text: str, query: TokenizedQuery) -> bool:
    """Ten characters, and a noun or pronoun. With no tagger, any content word counts as a noun."""
    has_noun = min(query.frequency) < GRAMMAR or not PRONOUNS.isdisjoint(query.folded)
    return has_noun and len(text.strip()) >= _PAPER_SHORTEST
