"""The name index: a trie for exact names, and a table of hashes for misspelt ones."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import xor
from pathlib import Path
from typing import Self, TypeVar
from zlib import crc32

import marisa_trie
import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from kbgraph.demand.linking.senses import (
    AddNeighbours,
    IndexedName,
    NamedEntity,
    Norms,
    Standing,
    collect_names,
    list_forms,
    norms_of,
)
from kbgraph.demand.linking.words import is_unspaced, vocabulary_of
from kbgraph.disk import replacing
from kbgraph.store.journal import Cursor

T = TypeVar("T")

FORMAT = 3  # Scores are stored, so new NAME_WEIGHTS need a new format.
MOST_WORDS_MISSPELT = 4
_SHORTEST_LONE_TYPO = 5
_SHORTEST_TYPO = 3
_MOST_NEAR = 200
_MOST_MERGES = 20


class Names(ABC):
    """What the linker asks of an index."""

    vocabulary: dict[str, float]
    untracked_share: float
    all_tracked: bool = False  # True only where that is known, which spares looking it up
    name: Callable[[str], IndexedName]
    keys_starting: Callable[[str], list[str]]  # the keys of the names that a text starts with

    @abstractmethod
    def keys_near(self, words: Sequence[str], suspect: int) -> list[str]:
        """The keys of the names that these words may be, if the one at `suspect` is misspelt."""

    @abstractmethod
    def standing(self, id: str) -> Standing | None: ...

    @abstractmethod
    def label(self, id: str) -> str: ...

    @abstractmethod
    def merged_into(self, id: str) -> str | None: ...

    @abstractmethod
    def hash_of_ids(self) -> int:
        """Changes with the set of tracked entities, and not with their names."""

    def resolve(self, id: str) -> str | None:
        """The entity that has this id, or that it was merged into."""
        for _ in range(_MOST_MERGES):
            if not (target := self.merged_into(id)):
                return None if self.standing(id) in (None, "gone") else id
            id = target
        return None


class _Card(msgspec.Struct, array_like=True, gc=False):
    """What an index holds of an entity, beside its names."""

    standing: Standing | None = None
    label: str = ""
    listed: bool = False
    merged_into: str = ""


class _Table(msgspec.Struct, dict=True):
    """A trie, and a value for each key. The values lie in one piece, and are decoded when read."""

    trie: bytes
    values: bytes
    offsets: bytes

    @classmethod
    def of(cls, trie: marisa_trie.Trie, encoded: Sequence[bytes]) -> Self:
        offsets = array("Q", accumulate(map(len, encoded), initial=0))
        return cls(trie.tobytes(), b"".join(encoded), offsets.tobytes())

    def __getitem__(self, number: int) -> bytes:
        return self.values[self._starts[number] : self._starts[number + 1]]

    @cached_property
    def _starts(self) -> Sequence[int]:
        return memoryview(self.offsets).cast("Q")


class _PackedIndex(msgspec.Struct):
    format: int
    version: str  # of the settings and the files of names that it was built with
    cursor: Cursor  # it has all that the journal tells up to here
    names: _Table
    near: bytes  # sorted 64-bit entries: a typo key's hash, then a key number
    vocabulary: dict[str, float]
    cards: _Table
    hash_of_ids: int
    norms: Norms


_decode_name = msgspec.msgpack.Decoder(IndexedName).decode
_decode_card = msgspec.msgpack.Decoder(_Card).decode


class NameIndex(Names):
    def __init__(self, packed: _PackedIndex) -> None:
        self._packed = packed
        self._trie = marisa_trie.Trie().frombytes(packed.names.trie)
        self._ids = marisa_trie.Trie().frombytes(packed.cards.trie)
        self._near = memoryview(packed.near).cast("Q")
        # Where each value of a hash's first bits starts, which spares most of a search.
        bits = min(len(self._near).bit_length() + 1, 16)
        firsts = np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits)
        self._buckets = [*np.searchsorted(self._near, firsts).tolist(), len(self._near)]
        self._shift = 32 - bits
        self.vocabulary, self.size = packed.vocabulary, packed.norms.size
        self.untracked_share = packed.norms.untracked_share
        self.all_tracked = not self.untracked_share
        self.version, self.cursor = packed.version, packed.cursor
        self.name = lru_cache(20_000)(lambda key: _decode_name(packed.names[self._trie[key]]))
        self.keys_starting = self._trie.prefixes
        self._card = lru_cache(20_000)(self._read_card)

    @classmethod
    def build(
        cls,
        entities: Sequence[NamedEntity],
        languages: Sequence[str],
        version: str = "",
        cursor: Cursor | None = None,
        add_neighbours: AddNeighbours = list,
    ) -> Self:
        vocabulary = vocabulary_of(tuple(languages))
        return cls(_pack(entities, vocabulary, None, version, cursor, add_neighbours))

    def layer(self, entities: Sequence[NamedEntity]) -> "NameIndex":
        """An index of other entities, whose scores compare with these."""
        return NameIndex(_pack(entities, self.vocabulary, self._packed.norms, "", None, list))

    @classmethod
    def load(cls, path: Path, version: str) -> Self | None:
        """The index saved for this version, unless it is missing or damaged."""
        packed = load_checked(path, _PackedIndex)
        is_ours = packed and (packed.format, packed.version) == (FORMAT, version)
        return cls(packed) if packed and is_ours else None

    def save(self, path: Path) -> None:
        save_checked(path, self._packed)

    def has_name(self, key: str) -> bool:
        return key in self._trie

    def keys_near(self, words: Sequence[str], suspect: int) -> list[str]:
        numbers = set()
        for hashed in _hashes(_typo_keys(words, suspect)):
            bucket = hashed >> self._shift
            start = bisect_left(self._near, hashed << 32, *self._buckets[bucket : bucket + 2])
            for entry in self._near[start : start + _MOST_NEAR]:
                if entry >> 32 != hashed:
                    break
                numbers.add(entry & 0xFFFFFFFF)
        return [self._trie.restore_key(number) for number in sorted(numbers)]

    def standing(self, id: str) -> Standing | None:
        return self._card(id).standing

    def label(self, id: str) -> str:
        return self._card(id).label

    def merged_into(self, id: str) -> str | None:
        return self._card(id).merged_into or None

    def is_listed(self, id: str) -> bool:
        return self._card(id).listed

    def hash_of_ids(self) -> int:
        return self._packed.hash_of_ids

    def _read_card(self, id: str) -> _Card:
        return _decode_card(self._packed.cards[self._ids[id]]) if id in self._ids else _Card()


def hash_of_entity(id: str, standing: Standing | None) -> int:
    return xxh3_64_intdigest(id.encode()) if standing == "tracked" else 0


def save_checked(path: Path, value: msgspec.Struct) -> None:
    body = msgspec.msgpack.encode(value)
    with replacing(path, private=True) as draft:
        draft.write_bytes(_checksum(body) + body)


def load_checked(path: Path, type: type[T]) -> T | None:
    """None if the file is missing, damaged or of another format."""
    try:
        saved = memoryview(path.read_bytes())
        if saved[:4] != _checksum(saved[4:]):
            return None
        return msgspec.msgpack.decode(saved[4:], type=type)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _pack(
    entities: Sequence[NamedEntity],
    vocabulary: dict[str, float],
    norms: Norms | None,
    version: str,
    cursor: Cursor | None,
    add_neighbours: AddNeighbours,
) -> _PackedIndex:
    forms, is_layer = list_forms(entities), norms is not None
    norms = norms or norms_of(entities, forms)
    names, near = _pack_names(
        collect_names(entities, forms, norms, vocabulary, add_neighbours, all_contexts=is_layer)
    )
    del forms
    ids = marisa_trie.Trie(entity.id for entity in entities)
    cards = [b""] * len(ids)
    for entity in entities:
        label = next(iter(entity.labels), "")
        card = _Card(entity.standing, label, entity.listed, entity.merged_into)
        cards[ids[entity.id]] = msgspec.msgpack.encode(card)
    return _PackedIndex(
        FORMAT,
        version,
        cursor or Cursor(),
        names,
        near,
        vocabulary,
        _Table.of(ids, cards),
        reduce(xor, (hash_of_entity(entity.id, entity.standing) for entity in entities), 0),
        norms,
    )


def _pack_names(names: Iterable[tuple[str, IndexedName]]) -> tuple[_Table, bytes]:
    """The table, and the entries for typos. Each name is encoded as it comes, to save memory."""
    keys, encoded, hashes, counts = [], [], array("I"), array("I")
    for key, name in names:
        keys.append(key)
        encoded.append(msgspec.msgpack.encode(name))
        typos = () if is_unspaced(key) else _hashes(_all_typo_keys(name))
        hashes.extend(typos)
        counts.append(len(typos))
    trie = marisa_trie.Trie(keys)
    numbers = np.array([trie[key] for key in keys], np.uint64)
    near = np.asarray(hashes, np.uint64) << np.uint64(32) | numbers.repeat(counts)
    near.sort()
    return _Table.of(trie, [encoded[i] for i in numbers.argsort().tolist()]), near.tobytes()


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
