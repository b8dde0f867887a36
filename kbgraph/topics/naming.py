"""Keywords: the words that are common in a topic's texts, and less so around it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import regex
import wordfreq

_KEYWORDS = 8
_STOP_WORDS = 60
_OPENING = 300  # The first lines of a summary say what its subject is.
_WORD = regex.compile(r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}]]{2,}", regex.VERSION1)
# Chinese and Japanese have no spaces, and most of their nouns have two characters.
_HAN_PAIR = regex.compile(r"\p{Han}{2}")


def split_words(texts: Iterable[str], language: str) -> list[set[str]]:
    """The words of each text, less the language's commonest."""
    base = language.lower().partition("-")[0]
    known = base in wordfreq.available_languages("small")
    stop = set(wordfreq.top_n_list(base, _STOP_WORDS, "small") if known else ())
    openings = (text[:_OPENING].lower() for text in texts)
    return [
        {*_WORD.findall(text), *_HAN_PAIR.findall(text, overlapped=True)} - stop
        for text in openings
    ]


def keywords(words: Sequence[set[str]], groups: Iterable[Sequence[int]]) -> list[list[str]]:
    """For each group of rows in `words`, what best tells it from all of them, best first."""
    overall = _shares(words)
    ranked = []
    for rows in groups:
        shares = _shares([words[row] for row in rows])
        weights = {word: p * math.log1p(p / overall[word]) for word, p in shares.items()}
        ranked.append(sorted(weights, key=lambda word: (-weights[word], word))[:_KEYWORDS])
    return ranked


def _shares(words: Sequence[set[str]]) -> dict[str, float]:
    counts = Counter(word for text in words for word in text)
    return {word: count / len(words) for word, count in counts.items()}
