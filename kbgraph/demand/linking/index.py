"""The name index: a trie for exact names, and a table of hashes for misspelt ones."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self
from zlib import crc32

import marisa_trie
import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from kbgraph.demand.linking.senses import IndexedName, NamedEntity, collect_names
from kbgraph.demand.linking.words import is_unspaced, vocabulary_of
from kbgraph.disk import replacing

FORMAT = 2  # Scores are stored, so new NAME_WEIGHTS need a new format.
MOST_WORDS_MISSPELT = 4
_SHORTEST_LONE_TYPO = 5
_SHORTEST_TYPO = 3
_MOST_NEAR = 200


class _PackedIndex(msgspec.Struct):
    format: int
    version: str  # of the names that it was built from
    trie: bytes
    names: list[msgspec.Raw]  # by the trie's key numbers, and decoded only when asked for
    near: bytes  # sorted 64-bit entries: a typo key's hash, then a key number
    vocabulary: dict[str, float]
    ids: bytes  # a trie of the tracked ids
    merges: dict[str, str]


class NameIndex:
    def __init__(self, packed: _PackedIndex) -> None:
        self._packed = packed
        self._trie = marisa_trie.Trie().frombytes(packed.trie)
        self._ids = marisa_trie.Trie().frombytes(packed.ids)
        self._near = memoryview(packed.near).cast("Q")
        # Where each value of a hash's first 16 bits starts, which spares most of a search.
        firsts = np.arange(1 << 16, dtype=np.uint64) << np.uint64(48)
        self._buckets = [*np.searchsorted(self._near, firsts).tolist(), len(self._near)]
        self._decode = msgspec.msgpack.Decoder(IndexedName).decode
        self.vocabulary = packed.vocabulary
        self.keys_starting = self._trie.prefixes
        self.name = lru_cache(20_000)(self._name)

    @classmethod
    def build(
        cls,
        entities: Sequence[NamedEntity],
        languages: Sequence[str],
        merges: dict[str, str] | None = None,
        version: str = "",
    ) -> Self:
        vocabulary = vocabulary_of(tuple(languages))
        names = dict(collect_names(entities, vocabulary))
        trie = marisa_trie.Trie(names)
        encoded = [msgspec.Raw()] * len(names)
        near = array("Q")
        while names:
            key, name = names.popitem()
            number = trie[key]
            encoded[number] = msgspec.Raw(msgspec.msgpack.encode(name))
            if not is_unspaced(key):
                near.extend(hashed << 32 | number for hashed in _hashes(_all_typo_keys(name)))
        table = np.sort(np.frombuffer(near, dtype=np.uint64)).tobytes()
        ids = marisa_trie.Trie(entity.id for entity in entities).tobytes()
        return cls(
            _PackedIndex(
                FORMAT, version, trie.tobytes(), encoded, table, vocabulary, ids, merges or {}
            )
        )

    @classmethod
    def load(cls, path: Path, version: str) -> Self | None:
        """The index saved for this version of the names, unless it is missing or damaged."""
        try:
            saved = memoryview(path.read_bytes())
            if saved[:4] != _checksum(saved[4:]):
                return None
            packed = msgspec.msgpack.decode(saved[4:], type=_PackedIndex)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return cls(packed) if (packed.format, packed.version) == (FORMAT, version) else None

    def save(self, path: Path) -> None:
        body = msgspec.msgpack.encode(self._packed)
        with replacing(path, private=True) as draft:
            draft.write_bytes(_checksum(body) + body)

    def resolve(self, id: str) -> str | None:
        """The tracked entity that has this id, or that it was merged into."""
        return id if id in self._ids else self._packed.merges.get(id)

    def hash_of_ids(self) -> int:
        """Changes with the set of tracked entities, and not with their names."""
        return xxh3_64_intdigest(self._packed.ids)

    def keys_near(self, words: Sequence[str], suspect: int) -> list[str]:
        """The keys of the names that these words may be, if the one at `suspect` is misspelt."""
        numbers = set()
        for hashed in _hashes(_typo_keys(words, suspect)):
            bucket = hashed >> 16
            start = bisect_left(self._near, hashed << 32, *self._buckets[bucket : bucket + 2])
            for entry in self._near[start : start + _MOST_NEAR]:
                if entry >> 32 != hashed:
                    break
                numbers.add(entry & 0xFFFFFFFF)
        return [self._trie.restore_key(number) for number in sorted(numbers)]

    def _name(self, key: str) -> IndexedName:
        return self._decode(self._packed.names[self._trie[key]])


def _all_typo_keys(name: IndexedName) -> Iterator[str]:
    for spelling in name.spellings:
        words = spelling.split()
        if len(words) <= MOST_WORDS_MISSPELT:
            for suspect in range(len(words)):
                yield from _typo_keys(words, suspect)


def _typo_keys(words: Sequence[str], suspect: int) -> list[str]:
    """Keys of which a name and its misspelling share at least one.

    A lone word gives itself less any one letter, as in SymSpell. A longer name gives its other
    words, with the first or the last letter of the suspect one.
    """
    word = words[suspect]
    if len(words) == 1:
        if len(word) < _SHORTEST_LONE_TYPO:
            return []
        return [word, *(word[:i] + word[i + 1 :] for i in range(len(word)))]
    if len(word) < _SHORTEST_TYPO:
        return []
    before, after = "".join(words[:suspect]), "".join(words[suspect + 1 :])
    return [f"{before} {word[0]}*{after}", f"{before}*{word[-1]} {after}"]


def _hashes(keys: Iterable[str]) -> set[int]:
    return set(map(crc32, map(str.encode, keys)))


def _checksum(body: bytes | memoryview) -> bytes:
    return crc32(body).to_bytes(4)
