"""The rules that counting finds for and against a triple. The triple itself is counted nowhere.

A trait is a role with its value, such as "born in Lyon", or with any value. One kind of rule leads
from a trait to a value. The other leads from a path of one or two links to a direct link.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, hstack

from kbgraph.graph.sparse import incidence
from kbgraph.graph.timeline import spans
from kbgraph.reason.facts.arrays import (
    Lookup,
    batches,
    cells,
    groups,
    hashed,
    reduced,
)
from kbgraph.reason.facts.graph import FactGraph

SIDE_FEATURES, FEATURES = 20, 46
# A country has thousands of traits, one for each citizen. This many speak for it.
MOST_TRAITS = 64
# Added to a rule's cases, so that two of two is weaker than ninety of a hundred.
CAUTION = 2
BATCH = 10_000


class TraitSupport(NamedTuple):
    """A row for each pair of an owner and a value, and each trait of that owner."""

    pair: ndarray
    trait: ndarray
    holders: ndarray  # the other entities with the trait
    cases: ndarray  # of those, how many have the role
    hits: ndarray  # and this value
    rivals: ndarray  # and, to within one, the commonest value, if that is another


class PathSupport(NamedTuple):
    """A row for each pair of a subject and a value, and each path between them."""

    pair: ndarray
    first: ndarray
    middle: ndarray
    second: ndarray  # Rules.role_count for a path of one link
    paths: ndarray  # the other paths like it
    cases: ndarray  # of those, how many start at an entity that has the role
    hits: ndarray  # and end at its value


class Rules:
    def __init__(self, facts: FactGraph) -> None:
        self.size, self.inverse = len(facts.entities), len(facts.properties)
        self.role_count = 2 * self.inverse
        links = np.concatenate([facts.triples, facts.triples[:, ::-1] + [0, self.inverse, 0]])
        self.links = links[np.lexsort(links.T[::-1])]
        owners, roles, values = self.links.T
        self.counts = incidence(owners, roles, self.size, self.role_count)
        self.degrees = np.bincount(owners, minlength=self.size)
        # An entity that is only mentioned lacks nothing: the copy does not hold its statements.
        self.described = np.bincount(facts.triples[:, 0], minlength=self.size) > 0
        self.by_owner, self.by_role = Lookup(owners), Lookup(roles)
        self.by_ends = Lookup(owners * self.size + values)
        self.by_slot = Lookup(owners * self.role_count + roles)

        # The value `size` stands for any.
        anys = np.column_stack([*self.counts.nonzero(), np.full(self.counts.nnz, self.size)])
        owners, roles, values = np.concatenate([self.links, anys]).T
        keys, traits, holders = np.unique(
            roles * (self.size + 1) + values, return_inverse=True, return_counts=True
        )
        self.trait_roles, self.trait_values = np.divmod(keys, self.size + 1)
        inward = (roles >= self.inverse) & (values < self.size)
        order = np.lexsort((hashed(traits), inward, owners))
        order = order[holders[traits[order]] > 1]
        order = order[
            np.arange(len(order)) - owners[order].searchsorted(owners[order]) < MOST_TRAITS
        ]
        self.traits = incidence(owners[order], traits[order], self.size, len(keys))
        self.holders = self.traits.sum(0)

    def features(self, triples: ndarray) -> ndarray:
        """(triples, FEATURES): what the rules say from the subject, from the value, and between."""
        table = np.zeros((len(triples), FEATURES), np.float32)
        for role, group in groups(triples[:, 1]):
            forward, backward = self.of(role), self.of(role + self.inverse)
            for rows in batches(group, BATCH):
                subjects, _, values = triples[rows].T
                table[rows] = np.column_stack(
                    [
                        forward.trait_features(subjects, values),
                        backward.trait_features(values, subjects),
                        forward.path_features(subjects, values),
                    ]
                )
        return table

    def of(self, role: int) -> "RoleRules":
        return RoleRules(self, role)

    def paths(self, starts: ndarray, ends: ndarray) -> tuple[ndarray, ndarray, ndarray, ndarray]:
        """Each path of one or two links: its pair, its first role, its middle and its second."""
        direct, links = self.by_ends.rows(starts * self.size + ends)
        ones = direct, self.links[links, 1], ends[direct], np.full(len(direct), self.role_count)
        # The search starts from the end that has fewer links.
        turned = self.degrees[starts] > self.degrees[ends]
        pair, links = self.by_owner.rows(np.where(turned, ends, starts))
        far = np.where(turned, starts, ends)[pair]
        found, others = self.by_ends.rows(far * self.size + self.links[links, 2])
        pair, (_, near, middle), far = (
            pair[found],
            self.links[links[found]].T,
            self.links[others, 1],
        )
        first, back = np.where(turned[pair], [far, near], [near, far])
        twos = pair, first, middle, (back + self.inverse) % self.role_count
        table = np.concatenate([ones, twos], 1)
        pair, first, middle, second = table[:, table[0].argsort(kind="stable")]
        return pair, first, middle, second

    def paths_from(self, owners: ndarray) -> csr_array:
        """How many paths start at these entities, by their first role and their second."""
        _, roles, middles = self.links[self.by_owner.rows(owners)[1]].T
        firsts = incidence(roles, middles, self.role_count, self.size)
        paths = hstack([firsts @ self.counts, csr_array(firsts.sum(1)[:, None])], "csr")
        paths.sort_indices()
        return paths

    @cached_property
    def all_paths(self) -> csr_array:
        return self.paths_from(np.flatnonzero(self.described))


class RoleRules:
    """The rules that conclude one role."""

    def __init__(self, rules: Rules, role: int) -> None:
        self.rules, self.role = rules, role
        self.owners, _, self.values = rules.links[rules.by_role.rows(np.array([role]))[1]].T
        self.given = incidence(self.values, self.owners, rules.size, rules.size)
        self.counts = np.bincount(self.owners, minlength=rules.size)
        self.frequency = np.bincount(self.values, minlength=rules.size)
        self.holders = np.flatnonzero(self.counts)
        self.single = float((self.counts == 1).sum() / max(len(self.holders), 1))

    def stated(self, owners: ndarray, values: ndarray) -> ndarray:
        return cells(self.given, values, owners)

    def trait_support(self, owners: ndarray, values: ndarray) -> TraitSupport:
        rules, (together, cases, commonest) = self.rules, self.trait_tables
        starts = rules.traits.indptr
        pair, places = spans(starts[owners], starts[owners + 1])
        trait = rules.traits.indices[places]
        itself = (rules.trait_roles == self.role) & (rules.trait_values == rules.size)
        other = ~itself[trait] & (rules.trait_values[trait] != values[pair])
        pair, trait = pair[other], trait[other]
        both = cells(together, values[pair], trait)
        has_role = (self.counts[owners] > 0).astype(np.float32)[pair]
        beaten = (commonest[trait] > both) & (rules.trait_roles[trait] != self.role)
        return TraitSupport(
            pair,
            trait,
            rules.holders[trait] - 1,
            cases[trait] - has_role,
            both - self.stated(owners, values)[pair],
            (commonest[trait] - has_role) * beaten,
        )

    def path_support(self, owners: ndarray, values: ndarray) -> PathSupport:
        pair, first, middle, second = self._paths(owners, values)
        paths, cases, hits = (cells(table, first, second) for table in self.path_tables)
        return PathSupport(
            pair,
            first,
            middle,
            second,
            paths - self.rules.described[owners][pair],
            cases - (self.counts[owners] > 0)[pair],
            hits - self.stated(owners, values)[pair],
        )

    def trait_features(self, owners: ndarray, values: ndarray) -> ndarray:
        pair, trait, holders, cases, hits, rivals = self.trait_support(owners, values)
        stated, size = self.stated(owners, values), len(owners)
        usual = ((self.frequency[values] - stated + 0.5) / (len(self.holders) + 1)).astype("f")
        sure, typical = hits / (cases + CAUTION), cases / (holders + CAUTION)
        lift = np.log((hits / usual[pair] + 4) / (cases + 4))
        fellow = self.rules.trait_roles[trait] == self.role
        rival = rivals / (cases + CAUTION)
        shares = [sure, hits / (cases + 20), hits / (holders + CAUTION), sure * fellow, rival]
        most = reduced(np.maximum, pair, [*shares, typical, lift, -lift], size)
        summed = [sure, sure**3, typical, fellow * sure, lift, fellow * lift]
        sums = reduced(np.add, pair, summed, size)
        traits = np.bincount(pair, minlength=size)[:, None] + 1
        fellows = np.bincount(pair, fellow, minlength=size)[:, None] + 1
        counts = [self.counts[owners] - stated, self.rules.degrees[owners] - stated]
        return np.column_stack(
            [
                _spaced(np.hstack([most[:, :6], sums[:, :3] / traits, sums[:, 3:4] / fellows])),
                most[:, 6:] / 2,
                np.arcsinh(sums[:, 4:]) / 2,
                sums[:, 4:5] / traits,
                np.log1p(counts).T / 2,
                counts[0] == 0,
                np.log(usual) / 4 + 1,
                np.full(size, self.single),
            ]
        )

    def path_features(self, owners: ndarray, values: ndarray) -> ndarray:
        pair, _, middle, second, paths, cases, hits = self.path_support(owners, values)
        direct, size = second == self.rules.role_count, len(owners)
        sure, broad = hits / (cases + CAUTION), hits / (paths + CAUTION)
        most = reduced(np.maximum, pair, [sure * direct, sure * ~direct, broad, direct], size)
        sums = reduced(np.add, pair, [sure, self.rules.degrees[middle] ** -0.5], size)
        return np.hstack([_spaced(most), _spaced(sums / 10)])

    @cached_property
    def trait_tables(self) -> tuple[csr_array, ndarray, ndarray]:
        """How many have each value with each trait; and for each trait, any value and the most."""
        together = self.given @ self.rules.traits
        together.sort_indices()
        commonest = np.zeros(together.shape[1], np.float32)
        np.maximum.at(commonest, together.indices, together.data)
        return together, self.rules.traits[self.holders].sum(0), commonest

    @cached_property
    def path_tables(self) -> tuple[csr_array, csr_array, csr_array]:
        """By first and second role: the paths, the cases and the hits of PathSupport."""
        rules = self.rules
        hits = csr_array((rules.role_count, rules.role_count + 1), dtype=np.float32)
        for rows in batches(np.arange(len(self.owners)), BATCH):
            _, first, _, second = self._paths(self.owners[rows], self.values[rows])
            hits += incidence(first, second, *hits.shape)
        return rules.all_paths, rules.paths_from(self.holders), hits

    def _paths(self, owners: ndarray, values: ndarray) -> ndarray:
        pair, first, middle, second = found = np.array(self.rules.paths(owners, values))
        direct = second == self.rules.role_count
        loop = (middle == owners[pair]) | (middle == values[pair])
        other: ndarray = found[:, np.where(direct, first != self.role, ~loop)]
        return other


def _spaced(shares: ndarray) -> ndarray:
    """A scale on which a hundredth and a tenth differ as much as a tenth and the whole."""
    spaced: ndarray = np.log1p(1000 * shares) / 3
    return spaced
