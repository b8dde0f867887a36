"""What was known about the tracked entities at every moment, as columns.

Times are epoch seconds. Entities, attributes, values and dates are positions in its lists.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kbgraph.graph.arrays import Doubles, Ints, Mask
from kbgraph.graph.entities import is_term
from kbgraph.graph.times import DAY

FOREVER = np.iinfo(np.int64).max

# A statement's qualifiers that are times: each one's property and text, which is "" if unknown.
Dates = tuple[tuple[str, str], ...]


class Facts(NamedTuple):
    """Statements and terms, ordered by entity. Each was held while `since <= time < until`."""

    entity: Ints
    attribute: Ints
    value: Ints
    dates: Ints
    since: Ints
    until: Ints

    def take(self, rows: Ints | Mask) -> "Facts":
        return Facts._make(column[rows] for column in self)


class Checks(NamedTuple):
    """Looks at the source, ordered by entity and time. An entity's first is its first sight.

    `changed` labels the interval since the entity's check before; a first sight has no label.
    """

    entity: Ints
    at: Ints
    changed: Mask

    def take(self, rows: Ints | Mask) -> "Checks":
        return Checks._make(column[rows] for column in self)


@dataclass(frozen=True)
class Timeline:
    """Entities with their facts and checks. Every entity has at least one check."""

    ids: list[str]
    attributes: list[str]
    values: list[str]  # a link's value is its target's id
    names: dict[str, str]  # labels of attributes and of link targets, by id
    facts: Facts
    checks: Checks
    dates: Sequence[Dates] = ((),)
    # For some entities: a time, and their last edit before it, as their source then dated it.
    modified: Mapping[int, tuple[int, int]] = field(default_factory=dict)

    @cached_property
    def times(self) -> Ints:
        """The distinct times of checks: for dated snapshots, their dates."""
        return np.unique(self.checks.at)

    @cached_property
    def offsets(self) -> Ints:
        """Entity i owns the checks `offsets[i]:offsets[i + 1]`."""
        return np.searchsorted(self.checks.entity, np.arange(len(self.ids) + 1))

    @cached_property
    def latest(self) -> Ints:
        """Each entity's newest check."""
        return self.offsets[1:] - 1

    @cached_property
    def followed(self) -> Ints:
        """The checks that have a next one: check i opens the window that check i + 1 labels."""
        return np.flatnonzero(self.checks.entity[:-1] == self.checks.entity[1:])

    @cached_property
    def targets(self) -> Ints:
        """For each value, the entity that it names, or -1."""
        position = {entity: i for i, entity in enumerate(self.ids)}
        return np.array([position.get(value, -1) for value in self.values], dtype=np.int64)

    @cached_property
    def edited(self) -> tuple[Ints, Ints]:
        """Distinct pairs of a check that found a change, and an attribute that had changed."""
        entity, attribute = np.tile(self.facts.entity, 2), np.tile(self.facts.attribute, 2)
        at = np.concatenate((self.facts.since, self.facts.until))
        first, last = self.checks.at[self.offsets[:-1]], self.checks.at[self.latest]
        watched = (first[entity] < at) & (at <= last[entity])
        check = self.checks_before(entity[watched], at[watched])
        width = max(len(self.attributes), 1)
        pairs = (check * width + attribute[watched])[self.checks.changed[check]]
        return np.divmod(np.unique(pairs), width)

    @cached_property
    def _fact_offsets(self) -> Ints:
        return np.searchsorted(self.facts.entity, np.arange(len(self.ids) + 1))

    def name(self, key: str) -> str:
        return self.names.get(key, key)

    def held(self, checks: Ints) -> tuple[Ints, Ints]:
        """Pairs of a position in `checks`, and a fact that its entity held just after it."""
        entity = self.checks.entity[checks]
        row, fact = spans(self._fact_offsets[entity], self._fact_offsets[entity + 1])
        at = self.checks.at[checks][row]
        held = (self.facts.since[fact] <= at) & (at < self.facts.until[fact])
        return row[held], fact[held]

    def statements(self, checks: Ints) -> tuple[Ints, Ints]:
        """As `held`, without the terms."""
        row, fact = self.held(checks)
        terms = np.array([is_term(name) for name in self.attributes], np.bool_)
        statement = ~terms[self.facts.attribute[fact]]
        return row[statement], fact[statement]

    def links(self, at: int) -> tuple[Ints, Ints]:
        """The sources and targets of the statements that joined two entities at that time."""
        target = self.targets[self.facts.value]
        held = (target >= 0) & (self.facts.since <= at) & (at < self.facts.until)
        return self.facts.entity[held], target[held]

    def days_since_edit(self, checks: Ints) -> Doubles:
        """As known at these checks: from the source's date at first sight, then from the checks.

        It is NaN until the source has given a date.
        """
        entity, at, changed = self.checks
        known = np.full((len(self.ids), 2), np.nan)
        known[list(self.modified)] = np.reshape(list(self.modified.values()), (-1, 2))
        since, modified = known[entity[checks]].T
        last = np.maximum.accumulate(np.where(changed, np.arange(len(at)), 0))[checks]
        found = (entity[last] == entity[checks]) & changed[last] & (at[last] > since)
        # No edit is later than the reading that told of it, whatever the source's clock says.
        edited = np.where(found, (at[last] + at[last - 1]) / 2, np.minimum(modified, since))
        return np.where(at[checks] >= since, np.maximum(at[checks] - edited, 0) / DAY, np.nan)

    def checks_before(self, entity: Ints, at: Ints) -> Ints:
        """Where each time falls among its entity's checks: the first check not before it.

        That is `offsets[entity + 1]` where the entity has no such check.
        """
        span = len(self.times) + 1
        keys = self.checks.entity * span + np.searchsorted(self.times, self.checks.at)
        return np.searchsorted(keys, entity * span + np.searchsorted(self.times, at))

    def seen(self, made: Mask) -> "Timeline":
        """What would be known had only these checks been made. First sights always are."""
        made = made.copy()
        made[self.offsets[:-1]] = True
        checks = self.checks.take(made)
        changed = np.diff(np.cumsum(self.checks.changed)[made], prepend=0) > 0
        changed[np.diff(checks.entity, prepend=-1) > 0] = False
        known = replace(self, checks=checks._replace(changed=changed))

        def noticed(at: Ints) -> Ints:
            check = known.checks_before(self.facts.entity, at)
            ever = check < known.offsets[self.facts.entity + 1]
            return np.where(ever, np.append(checks.at, FOREVER)[check], FOREVER)

        since, until = noticed(self.facts.since), noticed(self.facts.until)
        facts = self.facts._replace(since=since, until=until)
        return replace(known, facts=facts.take(since < until))


def spans(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every pair of an i, and a number from `starts[i]` up to `stops[i]`."""
    sizes = stops - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(sizes))[owner]
