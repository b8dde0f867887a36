"""A query as words, and the evidence that a run of them is a name."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from kbgraph.demand.linking.evidence import PhraseEvidence
from kbgraph.demand.linking.senses import IndexedName
from kbgraph.demand.linking.words import (
    COMMON,
    GRAMMAR,
    RARE,
    UNCOMMON,
    UNLISTED,
    fold,
    is_unspaced,
)

# With a capital in mid-sentence, even "It" is no more frequent than this.
_MOST_CAPITALISED = 4.5
_SENTENCE_WORD = 6.3
_MOST_GIVEN_NAME = 5.4  # just above "john"
PRONOUNS = frozenset(
    "i me you he him she her it we us they them who whom whose what which this that".split()  # noqa: SIM905
)
_AFTER_THE = frozenset(("the", pronoun) for pronoun in PRONOUNS)


class QueryWord(NamedTuple):
    text: str
    folded: str
    frequency: float
    capital: bool
    unspaced: bool


class Variation(NamedTuple):
    """How a phrase differs from a name."""

    plural: bool = False
    edits: int = 0
    word: int = 0  # the position of the edited word
    same_sound: bool = False


EXACT = Variation()
PLURAL = Variation(plural=True)


def read_word(text: str, vocabulary: Mapping[str, float]) -> QueryWord:
    folded = fold(text)
    capital = text[0].isupper() and text != "I"
    return QueryWord(text, folded, vocabulary.get(folded, UNLISTED), capital, is_unspaced(text))


class TokenizedQuery:
    """Phrases are given by the positions of their words, as `start:end`."""

    texts: tuple[str, ...]
    folded: tuple[str, ...]
    frequency: tuple[float, ...]
    unspaced: tuple[bool, ...]

    def __init__(self, words: list[QueryWord], vocabulary: Mapping[str, float]) -> None:
        self.texts, self.folded, self.frequency, capitals, self.unspaced = zip(*words, strict=True)
        self.size = len(words)
        self.key = "".join(self.folded)
        self.offsets = [0, *accumulate(map(len, self.folded))]
        self._vocabulary = vocabulary
        self._capitals = capitals
        self._is_sentence = max(self.frequency) >= _SENTENCE_WORD
        # Capitals say nothing at the start, or when every word has one.
        self.cased = any(capitals[1:]) and not all(capitals)
        self.marked = (False, *capitals[1:]) if self.cased else (False,) * self.size
        if "the" in self.folded and not _AFTER_THE.isdisjoint(pairwise(self.folded)):
            # A pronoun takes no article, so "the us" is as good as "the US".
            pairs = zip(pairwise(("", *self.folded)), self.marked, strict=True)
            self.marked = tuple(marked or pair in _AFTER_THE for pair, marked in pairs)

    def typed(self, start: int, end: int) -> str:
        return self.key[self.offsets[start] : self.offsets[end]]

    def is_grammar(self, start: int, end: int) -> bool:
        """Whether the phrase only holds the sentence together, as "what" and "it" mostly do."""
        return (
            min(self.frequency[start:end]) >= GRAMMAR
            and not (self.marked[end - 1] or self.unspaced[start])
            and end - start < self.size
        )

    def may_be_given_name(self, position: int) -> bool:
        if position < 0 or self.unspaced[position] or self.frequency[position] > _MOST_GIVEN_NAME:
            return False
        return self._capitals[position] or not self.cased

    def evidence(
        self, start: int, end: int, name: IndexedName, variation: Variation
    ) -> PhraseEvidence:
        typed = self.typed(start, end)
        length = end - start
        # Zipf frequencies are logarithms of uses in 10^9 words: this multiplies the chances.
        together = sum(self.frequency[start:end]) - 9 * (length - 1)
        if self.unspaced[start]:
            return PhraseEvidence(
                unspaced=1,
                unspaced_frequency=max(together, self._vocabulary.get(typed, 0), RARE) - RARE,
                unspaced_shortness=1 / len(typed),
                stray_beside=self._is_stray(start - 1) + self._is_stray(end),
                cuts_word=self._inside_word(start) + self._inside_word(end),
            )
        capitalised = self.marked[start] or self.marked[end - 1]
        all_capitals = capitalised and length == 1 and self.texts[start].isupper()
        frequency = max(min(together, _MOST_CAPITALISED) if capitalised else together, RARE) - RARE
        return PhraseEvidence(
            rarity=min(RARE - together, 5) if together < RARE else 0,
            frequency=frequency,
            common_noun=name.lower_case * frequency,
            common_phrase=name.lower_case * (length > 1),
            common_keyword=name.lower_case * min(frequency, 1) * (not self._is_sentence),
            one_word=length == 1,
            shortness=1 / len(typed),
            number=typed.isdigit(),
            capitalised=capitalised,
            all_capitals=all_capitals,
            everyday_capitals=all_capitals and together > COMMON,
            uncapitalised=self.cased and not (capitalised or self._capitals[start]),
            name_beside=length == 1 and (self._is_namelike(start - 1) or self._is_namelike(end)),
            in_sentence=self._is_sentence,
            respaced=variation is EXACT and " ".join(self.folded[start:end]) not in name.spellings,
            plural=variation.plural,
            edits=variation.edits * 10 / len(typed),
            real_word_edited=variation.edits and self.frequency[variation.word] - UNLISTED,
            same_sound=variation.same_sound,
        )

    def _is_namelike(self, position: int) -> bool:
        return (
            0 <= position < self.size
            and not self.unspaced[position]
            and (self.marked[position] if self.cased else self.frequency[position] < UNCOMMON)
            and not self._is_year(position)
        )

    def _is_year(self, position: int) -> bool:
        return len(self.folded[position]) == 4 and self.folded[position].isdigit()

    def _is_stray(self, position: int) -> bool:
        """Whether a character is no everyday word, alone or with a neighbour."""
        return (
            0 <= position < self.size
            and self.unspaced[position]
            and self.frequency[position] < COMMON
            and not (self._inside_word(position) or self._inside_word(position + 1))
        )

    def _inside_word(self, position: int) -> bool:
        """Whether the characters on the two sides of a position spell a word together."""
        inside = 0 < position < self.size
        return inside and self.typed(position - 1, position + 1) in self._vocabulary
