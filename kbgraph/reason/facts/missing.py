"""The statements that the rules conclude and the graph lacks, with the chance of each."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.special import expit

from kbgraph.reason.facts.arrays import groups, incidence, reduced
from kbgraph.reason.facts.regression import expectations
from kbgraph.reason.facts.rules import CAUTION, RoleRules, Rules

WEAKEST_RULE = 0.7
# A property has one value if this share of those who have it have just one.
SINGLE = 0.9
# A property is foreign to an entity with a trait of whose holders fewer than this share have it.
FOREIGN = 0.04
# Of `signs`, fitted to what Wikidata's editors added by `python -m benchmarks.suggestions fit`.
WEIGHTS = np.array([1.78, 0.84, 8.34, -2.83, 3.12, 1.24, -6.82])
# Editors work in campaigns, so some months bear out much less than the fit expects.
MARGIN = 0.8


def chances(rules: Rules, triples: ndarray) -> ndarray:
    found: ndarray = MARGIN * expit(signs(rules, triples) @ WEIGHTS)
    return found


def signs(rules: Rules, triples: ndarray) -> ndarray:
    """How sure the best rule is, whether the property is wholly absent, how many others lack the
    value too (twice), how far all rules agree, the regression's view, and a constant."""
    table = np.ones((len(triples), len(WEIGHTS)))
    for role, rows in groups(triples[:, 1]):
        ruled, (subjects, _, values) = rules.of(role), triples[rows].T
        pair, _, holders, cases, hits, _ = ruled.trait_support(subjects, values)
        sure, broad = reduced(
            np.maximum, pair, [hits / (cases + 20), hits / (holders + CAUTION)], len(rows)
        ).T
        mean = np.bincount(pair, hits / (cases + CAUTION), len(rows))
        mean /= np.bincount(pair, minlength=len(rows)) + 1
        pair, _, _, second, paths, cases, hits = ruled.path_support(subjects, values)
        share = hits / (cases + CAUTION)
        columns = [share, hits / (paths + CAUTION), share * (second == rules.role_count)]
        path_sure, path_broad, mirror = reduced(np.maximum, pair, columns, len(rows)).T
        # Where very few lack a value they tend to be true exceptions, and where most do it is not
        # their kind of thing. So the two terms peak in between.
        lacking = (1 - np.maximum(broad, path_broad)).clip(0.03)
        table[rows, :5] = np.column_stack(
            [
                np.maximum(sure, path_sure),
                ruled.counts[subjects] == 0,
                np.log(lacking / (lacking + 0.05)),
                np.log(lacking + 0.02),
                np.maximum(mean, mirror),
            ]
        )
    table[:, 5] = expectations(rules, triples).clip(0, 1)
    return table


def conclusions(rules: Rules, subjects: ndarray, classes: list[int]) -> ndarray:
    """The unstated triples that a strong rule gives these subjects, and their property allows."""
    found = [np.zeros((0, 3), int)]
    for role in np.flatnonzero(rules.counts.sum(0)[: rules.inverse] > 2 * CAUTION):
        ruled = rules.of(role)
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
