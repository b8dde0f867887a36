"""A knowledge graph as scenes: each statement is its subject, its value and its qualifiers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from kbgraph.reason.encoder import PADDING
from kbgraph.reason.facts.arrays import Lookup, hashed

SUBJECT, VALUE, QUALIFIERS = 0, 1, 2
MOST_QUALIFIERS = 6

# Before a year, to make it a name that no entity has.
YEAR = "\0"

# A subject, a property and a value, and then a property and a value for each qualifier.
Fact = tuple[str, ...]


class Questions(NamedTuple):
    """Scenes, each with the place of the slot that is asked for."""

    roles: ndarray
    values: ndarray
    places: ndarray

    def take(self, rows: ndarray) -> "Questions":
        return Questions(*(column[rows] for column in self))

    def filled(self, candidates: ndarray) -> "Questions":
        """Each question once for each of its candidates, with that for its answer."""
        filled = self.take(np.arange(len(candidates)).repeat(candidates.shape[1]))
        filled.values[np.arange(candidates.size), filled.places] = candidates.ravel()
        return filled

    @property
    def triples(self) -> ndarray:
        return np.column_stack(
            [self.values[:, SUBJECT], self.roles[:, VALUE], self.values[:, VALUE]]
        )

    @property
    def asked(self) -> ndarray:
        return self._at_places(self.roles)

    @property
    def answers(self) -> ndarray:
        return self._at_places(self.values)

    @property
    def owners(self) -> ndarray:
        """The subject, or the value if it is the subject that is asked for."""
        return np.where(self.places == SUBJECT, self.values[:, VALUE], self.values[:, SUBJECT])

    @property
    def given(self) -> ndarray:
        others = np.arange(self.values.shape[1]) != self.places[:, None]
        return np.where(others, self.values != PADDING, False)

    @property
    def keys(self) -> ndarray:
        """Equal for questions that give and ask the same."""
        keys: ndarray = (hashed(self.roles, self.values) * self.given).sum(1) + hashed(self.asked)
        return keys

    def _at_places(self, table: ndarray) -> ndarray:
        return np.take_along_axis(table, self.places[:, None], 1).ravel()


@dataclass(frozen=True)
class FactGraph:
    """A row of slots for each statement. Of n properties, number p has the role p for its value,
    n + p for its subject, and 2n + p as a qualifier."""

    entities: list[str]
    properties: list[str]
    roles: ndarray
    values: ndarray  # PADDING past the last qualifier

    @classmethod
    def number(
        cls, facts: Iterable[Fact], entities: Iterable[str] = (), properties: Iterable[str] = ()
    ) -> "FactGraph":
        """The names that are given keep their places, and any others follow."""
        entity = {name: number for number, name in enumerate(entities)}
        role = {name: number for number, name in enumerate(properties)}
        rows, places, slots = [], [], []
        for row, (subject, name, value, *rest) in enumerate(facts):
            qualifiers = sorted(set(zip(rest[::2], rest[1::2], strict=True)))[:MOST_QUALIFIERS]
            for place, (p, v) in enumerate([(name, subject), (name, value), *qualifiers]):
                rows.append(row)
                places.append(place)
                slots += [role.setdefault(p, len(role)), entity.setdefault(v, len(entity))]
        shape = max(rows, default=-1) + 1, max(places, default=VALUE) + 1
        roles, values = np.zeros(shape, int), np.full(shape, PADDING)
        roles[rows, places], values[rows, places] = slots[::2], slots[1::2]
        roles[:, SUBJECT] += len(role)
        roles[:, QUALIFIERS:] += 2 * len(role)
        return cls(list(entity), list(role), roles, values)

    def __len__(self) -> int:
        return len(self.values)

    def subset(self, rows: ndarray) -> "FactGraph":
        return replace(self, roles=self.roles[rows], values=self.values[rows])

    def of_triples(self, triples: ndarray) -> "FactGraph":
        """Other statements about the same entities, with no qualifiers."""
        roles = triples[:, 1:2] + [len(self.properties), 0]
        return replace(self, roles=roles, values=triples[:, ::2])

    @cached_property
    def is_year(self) -> ndarray:
        return np.array([name.startswith(YEAR) for name in self.entities], bool)

    @cached_property
    def triples(self) -> ndarray:
        """The distinct rows of subject, property and value, sorted."""
        columns = self.values[:, SUBJECT], self.roles[:, VALUE], self.values[:, VALUE]
        shape = len(self.entities), len(self.properties), len(self.entities)
        keys = np.unique(np.ravel_multi_index(columns, shape))
        return np.column_stack(np.unravel_index(keys, shape))

    @cached_property
    def questions(self) -> Questions:
        """Every slot of every scene, asked for in turn."""
        rows, places = np.nonzero(self.values != PADDING)
        return Questions(self.roles[rows], self.values[rows], places)

    def answers(self, questions: Questions) -> tuple[ndarray, ndarray]:
        """Every stated answer, after the number of its question."""
        keys, answers = self._answers
        index, rows = keys.rows(questions.keys)
        return index, answers[rows]

    @cached_property
    def _answers(self) -> tuple[Lookup, ndarray]:
        return Lookup(self.questions.keys), self.questions.answers
