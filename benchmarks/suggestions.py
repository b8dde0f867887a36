"""Check suggestions against what editors later added, and doubts against known errors.

python -m benchmarks.suggestions missing $KBGRAPH_DATA/history/notable/{2001-04-25,2001-12-21}.*
python -m benchmarks.suggestions doubts $KBGRAPH_DATA/codex/codex-s
python -m benchmarks.suggestions fit $KBGRAPH_DATA/history/notable
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from kbgraph.graph.entities import is_id
from kbgraph.reason.facts import missing
from kbgraph.reason.facts.arrays import among
from kbgraph.reason.facts.doubts import LEAST_DOUBT, WRONG, doubts, falsify
from kbgraph.reason.facts.evidence import Evidence, Words
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.facts.link_prediction import read_facts
from kbgraph.reason.facts.rules import Rules
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions

SUREST = 100
FALSE_ALARMS = 0.01
DRAWS = 3
# The weights are fitted to windows that end where the reported one begins, or sooner.
WINDOWS = (
    ("2000-01-31", "2000-09-27"),
    ("2000-03-31", "2000-11-26"),
    ("2000-05-30", "2001-01-25"),
    ("2000-08-28", "2001-04-25"),
    ("2000-12-26", "2001-04-25"),
)


def read_snapshot(path: Path, *names: list[str]) -> FactGraph:
    with read_files([path], ReadOptions()) as table:
        rows = {(e.id, s.property, s.value.text) for e in table for s in e.statements}
    return FactGraph.number(sorted(row for row in rows if is_id(row[2])), *names)


def window(earlier: Path, later: Path) -> tuple[Rules, np.ndarray, list[int], np.ndarray]:
    """The earlier snapshot's rules, subjects and class property, and the later one's triples."""
    facts = read_snapshot(earlier)
    rules, true = Rules(facts), read_snapshot(later, facts.entities, facts.properties).triples
    return rules, np.flatnonzero(rules.described), [facts.properties.index("P31")], true


def frequent_values(rules: Rules) -> np.ndarray:
    """The baseline: a property's commonest value, for each entity that lacks the property. Its
    score is that value's share, times how often the entity's properties come with this one."""
    has = (rules.counts[:, : rules.inverse] > 0).toarray().astype(float)
    affinity = has @ (has.T @ has / (has.sum(0)[:, None] + 2)) / has.sum(1, keepdims=True).clip(1)
    frequency = np.array([rules.of(role).frequency for role in range(rules.inverse)])
    scores = affinity * (1 - has) * frequency.max(1) / (has.sum(0) + 2)
    subjects, roles = np.unravel_index(np.argsort(-scores, axis=None)[:SUREST], scores.shape)
    return np.column_stack([subjects, roles, frequency.argmax(1)[roles]])


def check_missing(earlier: Path, later: Path) -> None:
    rules, subjects, classes, true = window(earlier, later)
    triples, chances = missing.offers(rules, subjects, classes)
    added = among(triples, true)
    best = np.argsort(-chances, kind="stable")[:SUREST]
    print(f"Of the {SUREST} surest, {added[best].sum()} were added;", end=" ")
    print(f"of the baseline's, {among(frequent_values(rules), true).sum()}.")
    print(f"The commonest property among them has {np.bincount(triples[best, 1]).max()}.")
    print("score, suggestions, mean score, share added")
    for low, high in pairwise((0.2, 0.3, 0.4, 1)):
        if (band := (chances >= low) & (chances < high)).any():
            print(
                f"{low}-{high}  {band.sum()}  {chances[band].mean():.3f}  {added[band].mean():.3f}"
            )


def check_doubts(folder: Path, split: str = "test") -> None:
    """`valid` leaves the test split out of the graph, for choosing settings."""
    parts = ("train", "valid", "test")[: 3 if str(split) == "test" else 2]
    facts = FactGraph.number(fact for part in parts for fact in read_facts(folder / f"{part}.txt"))
    negatives = read_facts(folder / f"{split}_negatives.txt")
    verified = FactGraph.number(negatives, facts.entities, facts.properties).triples
    print("caught at 1% false alarms: swapped, verified; offered: true, swapped, verified")
    rows = []
    for seed in range(1, DRAWS + 1):
        spoilt, swapped = falsify(facts.triples, WRONG, 1, np.random.default_rng(seed))
        graph, triples = facts.of_triples(spoilt), np.concatenate([spoilt, verified])
        chances, is_verified = doubts(graph, triples), np.arange(len(triples)) >= len(spoilt)
        is_swapped = among(triples, swapped) & ~is_verified
        kinds = ~is_swapped & ~is_verified, is_swapped, is_verified
        caught = chances > np.quantile(chances[kinds[0]], 1 - FALSE_ALARMS)
        evidence, offered = Evidence(Rules(graph), Words(graph, str)), chances >= LEAST_DOUBT
        offered[offered] = [bool(evidence.against(triple).text) for triple in triples[offered]]
        rows.append([*(caught[k].mean() for k in kinds[1:]), *(offered[k].mean() for k in kinds)])
        print(np.round(rows[-1], 4))
    print("mean", np.mean(rows, 0).round(4))


def fit(folder: Path) -> None:
    signs, added = [], []
    for dates in WINDOWS:
        rules, subjects, classes, true = window(*(folder / f"{date}.csv.gz" for date in dates))
        triples = missing.conclusions(rules, subjects, classes)
        signs.append(missing.signs(rules, triples)[0][:, :-1])
        added.append(among(triples, true))
    fitted = LogisticRegression(solver="newton-cholesky").fit(np.vstack(signs), np.hstack(added))
    print("WEIGHTS =", np.append(fitted.coef_, fitted.intercept_).round(2).tolist())


if __name__ == "__main__":
    tasks = {"missing": check_missing, "doubts": check_doubts, "fit": fit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    tasks[arguments.task](*arguments.paths)
