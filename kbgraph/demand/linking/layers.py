"""An index of names that takes changes: small indexes of what changed, over the large one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import exp, log

from kbgraph.demand.linking.index import NameIndex, Names, hash_of_entity
from kbgraph.demand.linking.senses import IndexedName, NamedEntity, Standing

# A layer is merged with the one below until it is this many times smaller. So a change costs
# little however many came before it, and the layers stay few.
_GROWTH = 8

Changes = Mapping[str, NamedEntity]


class LayeredIndex(Names):
    """It never changes, so threads may share it. `changed` gives another."""

    def __init__(self, base: NameIndex, layers: Sequence[tuple[Changes, NameIndex]] = ()) -> None:
        self.base, self.vocabulary = base, base.vocabulary
        self.untracked_share = base.untracked_share
        self._layers = layers
        self._indexes = [base, *(index for _, index in layers)]
        self.name = lru_cache(20_000)(self._name)
        self.keys_starting = self._keys_starting

    @property
    def changes(self) -> dict[str, NamedEntity]:
        return {id: entity for changes, _ in self._layers for id, entity in changes.items()}

    def changed(self, entities: Iterable[NamedEntity]) -> "LayeredIndex":
        changes, layers = {entity.id: entity for entity in entities}, list(self._layers)
        if not changes:
            return self
        while layers and len(layers[-1][0]) < _GROWTH * len(changes):
            changes = {**layers.pop()[0], **changes}
        return LayeredIndex(self.base, [*layers, (changes, self.base.layer([*changes.values()]))])

    def _keys_starting(self, text: str) -> list[str]:
        keys = {key for index in self._indexes for key in index.keys_starting(text)}
        return [key for key in sorted(keys) if self.name(key).senses]

    def keys_near(self, words: Sequence[str], suspect: int) -> list[str]:
        keys = {key for index in self._indexes for key in index.keys_near(words, suspect)}
        return [key for key in sorted(keys) if self.name(key).senses]

    def standing(self, id: str) -> Standing | None:
        return self._holder(id).standing(id)

    def label(self, id: str) -> str:
        return self._holder(id).label(id)

    def merged_into(self, id: str) -> str | None:
        return self._holder(id).merged_into(id)

    def hash_of_ids(self) -> int:
        total = self.base.hash_of_ids()
        for id, entity in self.changes.items():
            total ^= hash_of_entity(id, self.base.standing(id)) ^ hash_of_entity(
                id, entity.standing
            )
        return total

    def _holder(self, id: str) -> NameIndex:
        return next((index for held, index in reversed(self._layers) if id in held), self.base)

    def _name(self, key: str) -> IndexedName:
        names = []
        for index in self._indexes:
            if index.has_name(key):
                name = index.name(key)
                if senses := [sense for sense in name.senses if self._holder(sense.id) is index]:
                    names.append((name, senses))
        senses = sorted(chain.from_iterable(held for _, held in names), key=lambda s: -s.score)
        if not senses:
            return IndexedName([], [], 0, 0, surname_only=False)
        return IndexedName(
            spellings=[spelling for name, _ in names for spelling in name.spellings],
            senses=senses,
            score=log(sum(exp(sense.score) for sense in senses)),
            lower_case=names[0][0].lower_case,  # the lowest has seen the most text
            surname_only=all(name.surname_only for name, _ in names),
        )
