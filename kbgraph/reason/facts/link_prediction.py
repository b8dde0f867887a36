"""The benchmark of facts: rank both ends of each test statement among all entities."""

import csv
from collections.abc import Callable, Iterator, Mapping
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.graph.sparse import incidence
from kbgraph.reason.facts.arrays import batches
from kbgraph.reason.facts.graph import QUALIFIERS, Fact, FactGraph, Questions
from kbgraph.reason.facts.model import (
    CELLS,
    COUNTS,
    FACTORISED,
    TRANSFORMER,
    Counts,
    FactBlend,
    FactModel,
    Shortlists,
    hold_out,
)
from kbgraph.reason.ranking import ranks
from kbgraph.reason.training import TrainingOptions, seeded
from kbgraph.sources.columns import triple_columns
from kbgraph.sources.delimited import HEAD_LINES, SEPARATORS, find_header
from kbgraph.sources.files import open_text
from kbgraph.sources.options import ReadOptions

SPLIT_NAMES = (("train",), ("valid", "validation", "dev"), ("test",))
HEADER_NAMES = {"relation", "predicate", "attribute", "property"}

Scorers = Mapping[str, Callable[[Shortlists], Tensor]]


class Splits(NamedTuple):
    everything: FactGraph
    known: FactGraph  # what a test question may look at
    valid: FactGraph
    test: FactGraph

    @property
    def qualified(self) -> bool:
        return bool(self.everything.values[:, QUALIFIERS:].size)


def split_files(folder: Path) -> list[Path]:
    """The files of triples that the folder has, in the order train, valid, test."""
    files = {file.name.lower().partition(".")[0]: file for file in sorted(folder.glob("*.*"))}
    found = (next((files[name] for name in names if name in files), None) for names in SPLIT_NAMES)
    return [file for file in found if file]


def read_splits(folder: Path) -> Splits:
    files = split_files(folder)
    if len(files) < len(SPLIT_NAMES):
        raise InputError(
            f"{folder} needs stories, or train.txt, valid.txt and test.txt of triples."
        )
    parts = [list(dict.fromkeys(read_facts(file))) for file in files]
    for file, part in zip(files, parts, strict=True):
        if not part:
            raise InputError(f"{file} holds no triples: add lines of head, relation and tail.")
    everything = FactGraph.number(fact for part in parts for fact in part)
    numbers = np.repeat(range(len(parts)), [len(part) for part in parts])
    splits = Splits(everything, *(everything.subset(numbers == n) for n in range(len(parts))))
    # WD50K's protocol trains on the validation split too, and that of plain triples does not.
    return splits._replace(known=everything.subset(numbers < 2)) if splits.qualified else splits


def read_facts(path: Path) -> Iterator[Fact]:
    with open_text(path) as file:
        lines = [
            (number, line)
            for number, line in enumerate(file, 1)
            if line.strip(SEPARATORS + " \r\n")
        ]
    texts = [line for _, line in lines]
    header = find_header(texts[:HEAD_LINES], lambda names: bool(_columns(names)))
    # With no header, from the end, where no title can mislead.
    found = header or find_header(texts[-HEAD_LINES:][::-1], _is_fact)
    separator = found.separator if found else " "
    rest = lines[header.index + 1 :] if header else lines
    places = _columns(header.names) if header else []
    for number, line in dropwhile(lambda numbered: separator not in numbered[1], rest):
        try:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}. Fix or remove it.") from error
        if header:
            row = [row[n] for n in places if n < len(row)] + _qualifiers(row, header.names)
        cells = [cell.strip() for cell in row if cell.strip()]
        if not _is_whole(len(cells)):
            raise InputError(
                f"{path}, line {number}: give a head, a relation and a tail, "
                "and then a property and a value for each qualifier."
            )
        if cells[1].lower() not in HEADER_NAMES:
            yield tuple(cells)


def _columns(names: list[str]) -> list[int]:
    """Where a header puts the head, the relation and the tail."""
    found = triple_columns(names, ReadOptions()) if HEADER_NAMES & {*names} else None
    return [names.index(name) for name in found or ()]


def _qualifiers(row: list[str], names: list[str]) -> list[str]:
    """The cells under a name such as "qualifier 1", or past the header's last name."""
    last = max(n for n, name in enumerate(names) if name)
    return [cell for n, cell in enumerate(row) if n > last or names[n].startswith("qualifier")]


def _is_fact(cells: list[str]) -> bool:
    """Names between tabs may hold any other separator, so a tab is never part of a name."""
    return _is_whole(sum(map(bool, cells))) and "\t" not in "".join(cells)


def _is_whole(cells: int) -> bool:
    return cells >= 3 and cells % 2 == 1


def link_ranks(splits: Splits, options: TrainingOptions) -> dict[str, Tensor]:
    """Train, and give each slot of the test statements its rank by the model and by its parts."""
    learnt, held = hold_out(splits.known, options.seed) if splits.qualified else splits[1:3]
    model, lists = FactModel.trained(learnt, held, options)

    def refitted(lists: Shortlists, without: slice) -> FactBlend:
        with seeded(options.seed):
            blend = FactBlend(3 * len(learnt.properties), without)
            blend.fit(lists, held.questions.answers)
        return blend

    scorers: Scorers = {
        "default": model.blend,
        "without-factorised": refitted(lists, FACTORISED),
        "without-counts": refitted(lists, COUNTS),
        "transformer-alone": lambda lists: lists.features[..., TRANSFORMER.start],
        "factorised-alone": lambda lists: lists.features[..., FACTORISED.start],
    }
    found = _filtered_ranks(splits, model, scorers, transformer=True)
    lists = model.shortlists(Counts(learnt), held.questions, transformer=False)
    scorers = {"without-transformer": refitted(lists, TRANSFORMER)}
    return found | _filtered_ranks(splits, model, scorers, transformer=False)


def _filtered_ranks(
    splits: Splits, model: FactModel, scorers: Scorers, *, transformer: bool
) -> dict[str, Tensor]:
    counts, questions = Counts(splits.known), splits.test.questions
    # Questions of one property share their rules.
    order = (questions.asked % len(splits.known.properties)).argsort(kind="stable")
    found = {name: torch.zeros(len(order)) for name in scorers}
    for rows in batches(order, 4096):
        lists = model.shortlists(counts, asked := questions.take(rows), transformer)
        for name, scorer in scorers.items():
            found[name][rows] = lists.ranks(scorer, asked, splits.everything)
    return found


def frequency_ranks(splits: Splits) -> Tensor:
    """The filtered ranks of the baseline: the most frequent values of the role."""
    known, questions, size = (
        splits.known.questions,
        splits.test.questions,
        len(splits.known.entities),
    )
    frequency = incidence(known.asked, known.answers, 3 * len(splits.known.properties), size)

    def ranked(asked: Questions) -> Tensor:
        scores = torch.from_numpy(frequency[asked.asked].toarray())
        rivals = torch.ones_like(scores, dtype=torch.bool)
        rivals[splits.everything.answers(asked)] = False
        return ranks(scores, torch.from_numpy(asked.answers)[:, None] == torch.arange(size), rivals)

    parts = batches(np.arange(len(questions.places)), max(CELLS // size, 1))
    return torch.cat([ranked(questions.take(rows)) for rows in parts])
