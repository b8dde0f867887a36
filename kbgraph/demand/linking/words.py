"""Cut text into words, and fold away the differences that do not change a name."""

import re
import unicodedata
from bisect import bisect_right
from functools import cache, lru_cache

import regex
from opencc import OpenCC

from kbgraph.errors import InputError

# Zipf frequencies: 3 is once in a million words, and 6 once in a thousand.
UNLISTED = 1.5
RARE = 3.0
UNCOMMON = 4.0
COMMON = 5.0
GRAMMAR = 5.6
# The nth band of a word list is n hundredths below Zipf 9. Past these, it is mostly misspellings.
_BANDS = 700

# Chinese and Japanese have no spaces, so a Han or hiragana character is a word by itself.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[\p{Katakana}ー]+|&"
    r"|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+(?:\+\+|#)?",
    regex.VERSION1,
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?|&")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_SILENT = re.compile(r"[aeiouyh]|(.)(?=\1)")
# Accents, and the letters that Unicode does not take apart.
_PLAIN = str.maketrans(
    dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def split(text: str) -> list[str]:
    """The words of a text, in their own case. Punctuation is dropped."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words: list[str] = _WORD.findall(unicodedata.normalize("NFKC", text))
    return words


def span(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the words `start:end` of a text lie among its characters."""
    plain = unicodedata.normalize("NFKC", text)
    words = list((_ASCII_WORD if text.isascii() else _WORD).finditer(plain))
    first, last = words[start].start(), words[end - 1].end()
    if plain == text:
        return first, last

    def length(characters: int) -> int:
        return len(unicodedata.normalize("NFKC", text[:characters]))

    first, stop = (bisect_right(range(len(text) + 1), n, key=length) - 1 for n in (first, last))
    return first, stop + (length(stop) < last)


def fold(word: str) -> str:
    """A word in lower case with no accents, and in simplified Chinese characters."""
    if word.isascii():
        return "and" if word == "&" else word.lower()
    if is_unspaced(word):
        return _simplify(word) if len(word) == 1 else word
    bare = unicodedata.normalize("NFD", word.casefold()).translate(_PLAIN)
    return unicodedata.normalize("NFC", bare) or word


def name_key(name: str) -> str:
    """What all spellings of a name share: J.K. Rowling and jk rowling have one key."""
    return "".join(map(fold, split(name)))


@lru_cache(20_000)
def sound(key: str) -> str:
    """A key less its vowels and doubled letters, which is where people guess at a spelling."""
    return key[0] + _SILENT.sub("", key[1:])


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that is written without spaces."""
    return _UNSPACED.match(text) is not None


@cache
def vocabulary_of(languages: tuple[str, ...]) -> dict[str, float]:
    """Each word's Zipf frequency in the language that uses it most."""
    import wordfreq

    known = wordfreq.available_languages()
    frequencies: dict[str, float] = {}
    for language in languages:
        if language not in known:
            raise InputError(
                f"demand.languages: there is no word list for {language!r}. "
                f"Choose from {', '.join(sorted(known))}."
            )
        for band, words in enumerate(wordfreq.get_frequency_list(language)[:_BANDS]):
            for key in map(name_key, words):
                frequencies[key] = max(frequencies.get(key, 0), 9 - band / 100)
    return frequencies


@cache
def _simplify(character: str) -> str:
    return str(_converter().convert(character))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
