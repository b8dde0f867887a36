"""Predicts each common trait of an entity from all its others at once, by ridge regression.

Rules count twice what two traits say alike; a regression does not. One matrix inverse gives every
trait's regression (Steck 2019), and what each would predict had it never seen the entity.
"""

import numpy as np
from numpy import ndarray

from kbgraph.graph.sparse import incidence
from kbgraph.reason.facts.arrays import Lookup, batches, cells
from kbgraph.reason.facts.rules import Rules

TRAITS = 1500
RIDGE = 30


def expectations(rules: Rules, triples: ndarray) -> ndarray:
    """How far the subject's other traits predict each triple. 0 if its value is a rare one."""
    owners, roles, values = rules.links.T
    keys, traits, holders = np.unique(
        roles * rules.size + values, return_inverse=True, return_counts=True
    )
    common = np.argsort(-holders, kind="stable")[:TRAITS]
    has = incidence(owners, traits, rules.size, len(keys))[:, common]
    inverse = np.linalg.inv((has.T @ has).toarray() + RIDGE * np.eye(len(common), dtype="f"))
    found = np.zeros(len(triples))
    known, columns = Lookup(keys[common]).rows(triples[:, 1] * rules.size + triples[:, 2])
    for part in batches(np.argsort(triples[known, 0]), 10_000):
        subjects, rows = np.unique(triples[known[part], 0], return_inverse=True)
        own, column = has[subjects], columns[part]
        solved = own @ inverse
        error = solved[rows, column] / inverse[column, column]
        leverage = own.multiply(solved).sum(1)[rows] - solved[rows, column] * error
        found[known[part]] = cells(own, rows, column) - error / (1 - leverage)
    return found
