"""A knowledge graph as scenes: each statement, with its qualifiers, seen from both of its ends."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from kbgraph.reason.encoder import PADDING, Passages

PASSAGE_LENGTH = 32
# Questions are scored a few at a time, so that no table of scores has more cells than this.
CELLS = 4_000_000


@dataclass(frozen=True)
class FactGraph:
    """Statements between numbered entities. Role r + len(properties) is property r, inverted."""

    entities: list[str]
    properties: list[str]
    triples: Tensor  # subject, property, value
    qualifiers: Tensor  # row of triples, property, value

    @classmethod
    def number(
        cls,
        triples: Sequence[tuple[str, str, str]],
        qualifiers: Iterable[tuple[int, str, str]] = (),
    ) -> "FactGraph":
        entities: dict[str, int] = {}
        properties: dict[str, int] = {}

        def number(names: dict[str, int], name: str) -> int:
            return names.setdefault(name, len(names))

        rows = [
            (number(entities, s), number(properties, p), number(entities, o)) for s, p, o in triples
        ]
        extras = [(row, number(properties, p), number(entities, o)) for row, p, o in qualifiers]
        tables = (torch.tensor(table, dtype=torch.long).view(-1, 3) for table in (rows, extras))
        return cls(list(entities), list(properties), *tables)

    def renumber(self, entities: list[str], properties: list[str]) -> "FactGraph":
        """The same facts in a model's numbering, less any that name what it does not know."""
        entity, role = _positions(self.entities, entities), _positions(self.properties, properties)
        subjects, roles, values = self.triples.T
        triples = torch.column_stack([entity[subjects], role[roles], entity[values]])
        rows, roles, values = self.qualifiers.T
        qualifiers = torch.column_stack([rows, role[roles], entity[values]])
        facts = FactGraph(entities, properties, triples, qualifiers[(qualifiers >= 0).all(1)])
        return facts.subset((triples >= 0).all(1))

    def subset(self, kept: Tensor) -> "FactGraph":
        """The statements that a mask keeps, with their qualifiers."""
        qualifiers = self.qualifiers[kept[self.qualifiers[:, 0]]]
        qualifiers[:, 0] = (kept.cumsum(0) - 1)[qualifiers[:, 0]]
        return replace(self, triples=self.triples[kept], qualifiers=qualifiers)

    @property
    def role_count(self) -> int:
        """Properties, their inverses, and properties as qualifiers."""
        return 3 * len(self.properties)

    def both_ways(self, triples: Tensor) -> Tensor:
        inverted = triples.flip(1)
        inverted[:, 1] += len(self.properties)
        return torch.cat([triples, inverted])

    @cached_property
    def slots(self) -> Tensor:
        """Rows of owner, role, value and scene, sorted by the first two."""
        scenes = torch.arange(len(self.triples)).repeat(2)
        statements = torch.column_stack([self.both_ways(self.triples), scenes])
        row, role, value = self.qualifiers.T
        extras = [self.triples[row, 0], role + 2 * len(self.properties), value, row]
        slots = torch.cat([statements, torch.column_stack(extras)])
        return slots[(slots[:, 0] * self.role_count + slots[:, 1]).argsort(stable=True)]

    @cached_property
    def _keys(self) -> Tensor:
        return self.slots[:, 0] * self.role_count + self.slots[:, 1]

    @cached_property
    def held_roles(self) -> Tensor:
        """The distinct rows of owner and role."""
        keys = self._keys.unique_consecutive()
        return torch.column_stack([keys // self.role_count, keys % self.role_count])

    @cached_property
    def role_shares(self) -> Tensor:
        """[a, b]: of the entities with role a, the share that also have role b."""
        owners, roles = self.held_roles.T
        return co_occurrence(owners, roles, self.role_count)

    def frequency(self, values: Tensor, roles: Tensor) -> Tensor:
        """How many entities have each value in the role."""
        return self.span(values, (roles + len(self.properties)) % (2 * len(self.properties)))[1]

    def span(self, owners: Tensor, roles: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Where each owner's slots start, in one role or in all, and how many there are."""
        first = owners * self.role_count + (0 if roles is None else roles)
        start = torch.searchsorted(self._keys, first)
        end = torch.searchsorted(self._keys, first + (self.role_count if roles is None else 1))
        return start, end - start

    def known(self, owners: Tensor, roles: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Every slot of the owners, with the index of the owner that it was found for."""
        start, count = self.span(owners, roles)
        index = torch.repeat_interleave(count)
        within = torch.arange(len(index)) - (count.cumsum(0) - count)[index]
        return index, self.slots[start[index] + within]

    def holds(self, owners: Tensor, roles: Tensor, candidates: Tensor) -> Tensor:
        """Which of each question's candidates are stated."""
        index, slots = self.known(owners, roles)
        size = len(self.entities)
        asked = torch.arange(len(owners))[:, None] * size + candidates
        return torch.isin(asked, index * size + slots[:, 2])

    def training_passages(self, batch_slots: int) -> list[tuple[Tensor, Passages]]:
        """Each entity's scenes, shuffled and cut into passages, in batches with their owners."""
        shuffle = torch.randperm(len(self.triples))[self.slots[:, 3]]
        slots = self.slots[(self.slots[:, 0] * len(self.triples) + shuffle).argsort()]
        start, count = self.span(torch.arange(len(self.entities)))
        parts = (count + PASSAGE_LENGTH - 1) // PASSAGE_LENGTH
        owners = torch.repeat_interleave(parts)
        part = torch.arange(len(owners)) - (parts.cumsum(0) - parts)[owners]
        first, last = (count[owners] * edge // parts[owners] for edge in (part, part + 1))
        length = last - first
        # Passages of about one length share a batch, which saves most of the padding.
        order = (length * (1 + torch.rand(len(length)))).argsort()
        sizes = (length[order].cumsum(0) // batch_slots).unique_consecutive(return_counts=True)[1]
        batches = []
        for chosen in order.split(sizes.tolist()):
            steps = torch.arange(int(length[chosen].max()))
            rows = (start[owners[chosen]] + first[chosen])[:, None] + steps
            batches.append((owners[chosen], _gather(slots, rows, steps < length[chosen, None])))
        return batches

    def question_passages(self, owners: Tensor, roles: Tensor) -> Passages:
        """A masked slot for each question, after an even sample of its owner's other slots."""
        start, count = self.span(owners)
        length = count.clamp(max=PASSAGE_LENGTH)[:, None]
        steps = torch.arange(int(length.max()) + 1)
        rows = start[:, None] + steps * count[:, None] // length.clamp(min=1)
        passages = _gather(self.slots, rows, steps < length)
        passages.scenes[:, -1] = len(self.triples)
        passages.roles[:, -1] = roles
        passages.values[:, -1] = 0
        passages.masked[:, -1] = True
        return passages


def incidence(rows: Tensor, columns: Tensor, height: int, width: int) -> csr_array:
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows.numpy(), columns.numpy())), shape=(height, width))


def co_occurrence(groups: Tensor, roles: Tensor, role_count: int) -> Tensor:
    """[a, b]: of the groups that hold role a, the share that hold role b too, smoothed."""
    held = incidence(groups, roles, int(groups.max()) + 1, role_count)
    both = torch.from_numpy((held.T @ held).toarray())
    return both / (both.diagonal()[:, None] + 2)


def chunks(roles: Tensor, entities: int) -> Iterator[tuple[int, Tensor]]:
    """The indices of questions, in groups of one role that are small enough to score at once."""
    for role in roles.unique().tolist():
        for rows in (roles == role).nonzero()[:, 0].split(min(max(CELLS // entities, 1), 512)):
            yield role, rows


def _gather(slots: Tensor, rows: Tensor, present: Tensor) -> Passages:
    _, roles, values, scenes = slots[rows * present].unbind(2)
    return Passages(scenes, roles, values.masked_fill(~present, PADDING), torch.zeros_like(present))


def _positions(names: list[str], among: list[str]) -> Tensor:
    numbers = {name: number for number, name in enumerate(among)}
    return torch.tensor([numbers.get(name, -1) for name in names], dtype=torch.long)
