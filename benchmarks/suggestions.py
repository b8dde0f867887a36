"""Train at one snapshot of a history, and see whether the suggestions came true by a later one.

python -m benchmarks.suggestions $KBGRAPH_DATA/history/notable/{2001-04-25,2001-12-21}.csv.gz
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import torch

from kbgraph.graph.entities import is_id
from kbgraph.reason.facts.graph import FactGraph, chunks
from kbgraph.reason.facts.suggester import Suggester, falsify, likely_questions
from kbgraph.reason.training import TrainingOptions, seeded
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions

TOP = 10
DOUBTS = 50
ENTITIES_EXAMINED = 1000


def read_links(path: Path) -> set[tuple[str, ...]]:
    with read_files([path], ReadOptions()) as table:
        rows = ((e.id, s.property, s.value.text) for e in table for s in e.statements)
        return {row for row in rows if is_id(row[2])}


def frequent_values(facts: FactGraph, owners: torch.Tensor, roles: torch.Tensor) -> torch.Tensor:
    """For each question, the triples of the property's commonest values that are not stated."""
    entities, offers = torch.arange(len(facts.entities)), []
    for role, rows in chunks(roles, len(entities)):
        counts = facts.frequency(entities, torch.tensor(role)).repeat(len(rows), 1)
        index, stated = facts.known(owners[rows], roles[rows])
        counts[index, stated[:, 2]] = -1
        values = counts.topk(TOP).indices
        offers.append(
            torch.stack(torch.broadcast_tensors(owners[rows, None], roles[rows, None], values), 2)
        )
    return torch.cat(offers).flatten(0, 1)


def best_for_each(triples: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    triples = triples[scores.argsort(descending=True)]
    return torch.cat([triples[triples[:, 0] == owner][:TOP] for owner in triples[:, 0].unique()])


def came_true(triples: torch.Tensor, added: FactGraph) -> torch.Tensor:
    return added.holds(triples[:, 0], triples[:, 1], triples[:, 2:])[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("later", type=Path)
    arguments = parser.parse_args()
    earlier = read_links(arguments.earlier)
    new = read_links(arguments.later) - earlier
    facts = FactGraph.number(sorted(earlier))
    added = FactGraph.number(sorted(new)).renumber(facts.entities, facts.properties)

    start = time.process_time()
    suggester, _ = Suggester.trained(facts, TrainingOptions())
    print(f"Trained on {len(earlier):,} links in {time.process_time() - start:.0f} CPU seconds.")
    print(f"{len(new):,} were added, {len(added.triples):,} of them between known entities.")

    owners, roles = added.triples[:, :2].unique(dim=0).T
    ours = came_true(suggester.missing(facts, owners, roles, TOP).triples, added).sum()
    usual = came_true(frequent_values(facts, owners, roles), added).sum()
    print(f"In the top {TOP} for their entity and property: suggested {ours / len(new):.3f},")
    print(f"most frequent values {usual / len(new):.3f}, ratio {ours / usual:.2f}.")

    subjects = facts.triples[:, 0].unique()
    subjects = subjects[:: max(len(subjects) // ENTITIES_EXAMINED, 1)]
    triples, chances = suggester.missing(facts, *likely_questions(facts, subjects))
    true = came_true(triples, added).float()
    offers = frequent_values(facts, *likely_questions(facts, subjects))
    shares = (
        facts.frequency(offers[:, 2], offers[:, 1]) / facts.triples[:, 1].bincount()[offers[:, 1]]
    )
    ours = came_true(best_for_each(triples, chances), added).float().mean()
    usual = came_true(best_for_each(offers, shares), added).float().mean()
    print(f"Of an entity's top {TOP} across properties, came true: suggested {ours:.4f},")
    print(f"most frequent values {usual:.4f}, ratio {ours / usual:.2f}.")
    print(f"Unprompted, for {len(subjects):,} entities: score, suggestions, mean score, came true")
    for low, high in pairwise((0, 0.01, 0.03, 0.1, 0.3, 1)):
        band = (chances > low) & (chances <= high)
        print(f"{low}-{high}  {band.sum()}  {chances[band].mean():.3f}  {true[band].mean():.3f}")

    with seeded(1):
        spoilt, false = falsify(facts, len(facts.triples))
    examined = torch.isin(spoilt.triples[:, 0], subjects)
    doubt = suggester.doubtful(spoilt, spoilt.triples[examined]).chances.topk(DOUBTS)
    false = false[examined].float()
    caught = false[doubt.indices].mean()
    print(f"With {false.mean():.1%} of their values then falsified (synthetic), the {DOUBTS}")
    print(f"most doubtful score {doubt.values.mean():.2f}; {caught:.0%} are false.")


if __name__ == "__main__":
    main()
