"""The statements that the rules conclude and the graph lacks, with the chance of each."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.special import expit

from kbgraph.graph.sparse import incidence
from kbgraph.reason.facts.arrays import groups, reduced
from kbgraph.reason.facts.regression import expectations
from kbgraph.reason.facts.rules import CAUTION, RoleRules, Rules

WEAKEST_RULE = 0.7
# A property has one value if this share of those who have it have just one.
SINGLE = 0.9
# A property is foreign to an entity with a trait of whose holders fewer than this share have it.
FOREIGN = 0.04
# Of `signs`, fitted to what Wikidata's editors added by `python -m benchmarks.suggestions fit`.
WEIGHTS = np.array([0.45, 7.16, -2.35, 3.01, 1.23, -4.92])
# Editors work in campaigns, so some months bear out much less than the fit expects.
MARGIN = 0.7
LEAST_SCORE = 0.2
# Editors are slow to close the last gaps in a rule, so the fit puts those low. They get the least.
LAST_GAPS = 0.05


def offers(rules: Rules, subjects: ndarray, classes: list[int]) -> tuple[ndarray, ndarray]:
    """The triples that are worth reading, and their scores. `classes` are the properties that
    give an entity's class."""
    triples = conclusions(rules, subjects, classes)
    table, lacking = signs(rules, triples)
    scores = MARGIN * expit(table @ WEIGHTS)
    offered = (scores >= LEAST_SCORE) | (lacking <= LAST_GAPS)
    return triples[offered], scores[offered].clip(LEAST_SCORE)


def signs(rules: Rules, triples: ndarray) -> tuple[ndarray, ndarray]:
    """The terms of each triple's score, and the share of like entities that lack the value too."""
    absent, lacking, agreement = np.zeros((3, len(triples)))
    for role, rows in groups(triples[:, 1]):
        ruled, (subjects, _, values) = rules.of(role), triples[rows].T
        pair, _, holders, cases, hits, _ = ruled.trait_support(subjects, values)
        (by_trait,) = reduced(np.maximum, pair, [hits / (holders + CAUTION)], len(rows)).T
        total, count = reduced(
            np.add, pair, [hits / (cases + CAUTION), np.ones(len(pair))], len(rows)
        ).T
        pair, _, _, second, paths, cases, hits = ruled.path_support(subjects, values)
        shares = [hits / (paths + CAUTION), hits / (cases + CAUTION) * (second == rules.role_count)]
        by_path, mirror = reduced(np.maximum, pair, shares, len(rows)).T
        absent[rows] = ruled.counts[subjects] == 0
        lacking[rows] = (1 - np.maximum(by_trait, by_path)).clip(0.03)
        agreement[rows] = np.maximum(total / (count + 1), mirror)
    # Where very few lack a value they tend to stay so, and where most do it is not their kind of
    # thing. Together these two terms peak in between.
    hump = np.log(lacking / (lacking + 0.05)), np.log(lacking + 0.02)
    expected = expectations(rules, triples).clip(0, 1)
    return np.column_stack([absent, *hump, agreement, expected, np.ones(len(triples))]), lacking


def conclusions(rules: Rules, subjects: ndarray, classes: list[int]) -> ndarray:
    """The unstated triples that a strong rule gives these subjects, and their property allows."""
    found = [np.zeros((0, 3), int)]
    for role in np.flatnonzero(rules.counts.sum(0)[: rules.inverse] > 2 * CAUTION):
        ruled = rules.of(int(role))
        keys = np.unique(np.concatenate(list(_concluded(ruled, subjects))))
        owners, values = np.divmod(keys, rules.size)
        new = (ruled.stated(owners, values) == 0) & has_room(ruled, owners, values)
        kept = new & suits(ruled, owners, values, classes)
        found.append(np.column_stack([owners, np.full_like(owners, role), values])[kept])
    return np.concatenate(found)


def has_room(ruled: RoleRules, subjects: ndarray, values: ndarray) -> ndarray:
    """False where either end has its one partner in this property already."""
    backward = ruled.rules.of(ruled.role + ruled.rules.inverse)
    full = (ruled.counts[subjects] > 0) & (ruled.single >= SINGLE)
    room: ndarray = ~(full | (backward.counts[values] > 0) & (backward.single >= SINGLE))
    return room


def suits(ruled: RoleRules, subjects: ndarray, values: ndarray, classes: list[int]) -> ndarray:
    """Whether such a subject has this property, and the value is of a class that it takes."""
    rules, (_, cases, _) = ruled.rules, ruled.trait_tables
    rows, traits = rules.traits[subjects].nonzero()
    shares = (cases[traits] + 3) / (rules.holders[traits] + 3)
    usual = reduced(np.minimum, rows, [shares], len(subjects))[:, 0] > FOREIGN
    # A rare property is still in place where a path of links often leads to it.
    pair, *_, paths, _, hits = ruled.path_support(subjects, values)
    usual[pair[hits > 0.5 * (paths + CAUTION)]] = True

    members, _, kinds = rules.links[rules.by_role.rows(np.array(classes, int))[1]].T
    membership = incidence(members, kinds, rules.size, rules.size)
    taken = membership[np.flatnonzero(ruled.frequency)].sum(0)
    classed = membership[values]
    fitting = (classed @ taken > 0) | (classed.sum(1) == 0) | (taken.sum() < 10)
    suited: ndarray = (usual | (ruled.counts[subjects] > 0)) & fitting & (subjects != values)
    return suited


def _concluded(ruled: RoleRules, owners: ndarray) -> Iterator[ndarray]:
    """As keys of an owner and a value."""
    rules, (together, cases, _) = ruled.rules, ruled.trait_tables
    # A trait speaks only if a fair share of its holders have the property at all.
    shares = together.multiply((cases >= 0.1 * rules.holders) / (cases + CAUTION)).tocoo()
    # It must also say far more than the value's own frequency: that most are men makes no man.
    usual = ruled.frequency[shares.row] / len(ruled.holders)
    telling = shares.data > (WEAKEST_RULE + (1 - WEAKEST_RULE) * usual).clip(max=0.97)
    strong = incidence(shares.row[telling], shares.col[telling], *shares.shape)
    rows, values = (rules.traits[owners] @ strong.T).nonzero()
    yield owners[rows] * rules.size + values
    _, cases, hits = ruled.path_tables
    for first, second in zip(*hits.nonzero(), strict=True):
        if hits[first, second] > WEAKEST_RULE * (cases[first, second] + CAUTION):
            rows, links = rules.by_slot.rows(owners * rules.role_count + first)
            if second < rules.role_count:
                index, links = rules.by_slot.rows(rules.links[links, 2] * rules.role_count + second)
                rows = rows[index]
            yield owners[rows] * rules.size + rules.links[links, 2]
