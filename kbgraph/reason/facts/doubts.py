"""The chance that a stored statement is wrong, if one in a hundred is.

Copies of the graph are falsified on purpose, and boosted trees learn to find the false statements
by what the rules say of them. The network has no say: it has memorised right and wrong alike.
"""

import numpy as np
from numpy import ndarray
from sklearn.ensemble import HistGradientBoostingClassifier

from kbgraph.reason.facts.arrays import among, groups
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.facts.regression import expectations
from kbgraph.reason.facts.rules import Rules

WRONG = 0.01
LEAST_DOUBT = 0.2
# Of a copy's statements this share is falsified: most in place of the truth, and some beside it.
FALSIFIED, REPLACING = 0.03, 0.85
MOST_COPIES, ENOUGH_FALSE = 16, 12_000
TRUE_PER_FALSE = 3


def doubts(facts: FactGraph, triples: ndarray) -> ndarray:
    """A triple that the graph lacks is scored as if it alone were put in. The trees take seconds
    to fit, so they learn from the graph as it is now and are never stored."""
    random = np.random.default_rng(0)
    share = min(FALSIFIED, ENOUGH_FALSE / len(facts.triples))
    features, labels = [], []
    for _ in range(min(round(ENOUGH_FALSE / share / len(facts.triples)), MOST_COPIES)):
        spoilt, false = falsify(facts.triples, share, REPLACING, random)
        true = random.permutation(spoilt[~among(spoilt, false)])[: TRUE_PER_FALSE * len(false)]
        features.append(_features(facts.of_triples(spoilt), np.concatenate([false, true])))
        labels += [True] * len(false) + [False] * len(true)
    if not (labels and len(triples)):
        return np.zeros(len(triples))
    trees = HistGradientBoostingClassifier(
        max_iter=200,
        # With few examples, large trees would memorise the very errors that are sought.
        max_leaf_nodes=min(max(sum(labels) // 200, 3), 31),
        min_samples_leaf=40,
        l2_regularization=10,
        max_features=0.3,
        early_stopping=False,
        random_state=0,
    ).fit(np.concatenate(features), labels)
    odds = np.exp(trees.decision_function(_features(facts, triples))) * TRUE_PER_FALSE * WRONG
    chances: ndarray = odds / (1 + odds)
    return chances


def _features(facts: FactGraph, triples: ndarray) -> ndarray:
    rules = Rules(facts)
    return np.column_stack([rules.features(triples), expectations(rules, triples)])


def falsify(
    triples: ndarray, share: float, replacing: float, random: np.random.Generator
) -> tuple[ndarray, ndarray]:
    """Give a share of the statements the value of another of their property, some in place of
    their own and the rest beside it. Gives all the triples, and the false ones."""
    swapped = triples.copy()
    for _, rows in groups(triples[:, 1]):
        swapped[rows, 2] = random.permutation(triples[rows, 2])
    draws = random.random(len(triples)) / share
    false = (draws < 1) & ~among(swapped, triples) & (swapped[:, 0] != swapped[:, 2])
    kept = triples[~(false & (draws < replacing))]
    return np.concatenate([kept, swapped[false]]), swapped[false]
