"""The benchmark of facts: rank both ends of each test triple among all entities."""

import csv
from collections.abc import Callable, Iterator, Mapping
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.reason.facts.counts import FactCounts
from kbgraph.reason.facts.graph import FactGraph, chunks
from kbgraph.reason.facts.model import (
    COUNTS,
    FACTORISED,
    TRANSFORMER,
    FactBlend,
    FactModel,
    Shortlists,
)
from kbgraph.reason.ranking import ranks
from kbgraph.reason.training import TrainingOptions, seeded
from kbgraph.sources.columns import triple_columns
from kbgraph.sources.delimited import HEAD_LINES, SEPARATORS, find_header
from kbgraph.sources.files import open_text
from kbgraph.sources.options import ReadOptions

SPLIT_NAMES = (("train",), ("valid", "validation", "dev"), ("test",))
HEADER_NAMES = {"relation", "predicate", "attribute", "property"}
ABLATIONS = {
    "without-transformer": (TRANSFORMER,),
    "without-factorised": (FACTORISED,),
    "without-counts": (COUNTS,),
}


class Splits(NamedTuple):
    everything: FactGraph
    train: FactGraph
    valid: Tensor
    test: Tensor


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
    parts = [list(dict.fromkeys(read_triples(file))) for file in files]
    for file, part in zip(files, parts, strict=True):
        if not part:
            raise InputError(f"{file} holds no triples: add lines of head, relation and tail.")
    everything = FactGraph.number([triple for part in parts for triple in part])
    _, valid, test = everything.triples.split([len(part) for part in parts])
    train = everything.subset(torch.arange(len(everything.triples)) < len(parts[0]))
    return Splits(everything, train, valid, test)


def read_triples(path: Path) -> Iterator[tuple[str, str, str]]:
    with open_text(path) as file:
        lines = [
            (number, line)
            for number, line in enumerate(file, 1)
            if line.strip(SEPARATORS + " \r\n")
        ]
    texts = [line for _, line in lines]
    header = find_header(texts[:HEAD_LINES], lambda names: bool(_columns(names)))
    # With no header, from the end, where no title can mislead.
    found = header or find_header(texts[-HEAD_LINES:][::-1], _is_triple)
    separator = found.separator if found else " "
    rest = lines[header.index + 1 :] if header else lines
    places = _columns(header.names) if header else []
    for number, line in dropwhile(lambda numbered: separator not in numbered[1], rest):
        try:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}. Fix or remove it.") from error
        row = [row[place] for place in places if place < len(row)] if header else row
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) != 3:
            raise InputError(f"{path}, line {number}: give a head, a relation and a tail.")
        if cells[1].lower() not in HEADER_NAMES:
            yield cells[0], cells[1], cells[2]


def _columns(names: list[str]) -> list[int]:
    """Where a header puts the head, the relation and the tail."""
    found = triple_columns(names, ReadOptions()) if HEADER_NAMES & {*names} else None
    return [names.index(name) for name in found or ()]


def _is_triple(cells: list[str]) -> bool:
    """Names between tabs may hold any other separator, so a tab is never part of a name."""
    return sum(map(bool, cells)) == 3 and "\t" not in "".join(cells)


def link_ranks(splits: Splits, options: TrainingOptions) -> dict[str, Tensor]:
    """Train, and give the test ranks of the default model and of its parts."""
    train = splits.train
    with seeded(options.seed):
        model = FactModel(train.entities, train.properties)
        examples = model.fit(train, splits.valid, options)
        scorers: dict[str, Callable[[Shortlists], Tensor]] = {"default": model.blend}
        for name, without in ABLATIONS.items():
            scorers[name] = blend = FactBlend(train.role_count, without)
            blend.fit(*examples)
    scorers["transformer-alone"] = lambda lists: lists.features[..., TRANSFORMER.start]
    scorers["factorised-alone"] = lambda lists: lists.features[..., FACTORISED.start]
    return filtered_ranks(splits, model, scorers)


def filtered_ranks(
    splits: Splits, model: FactModel, scorers: Mapping[str, Callable[[Shortlists], Tensor]]
) -> dict[str, Tensor]:
    counts = FactCounts(splits.train)
    found: dict[str, list[Tensor]] = {name: [] for name in scorers}
    for questions in splits.train.both_ways(splits.test).split(8192):
        owners, roles, answers = questions.T
        lists = model.shortlists(counts, owners, roles)
        for name, scorer in scorers.items():
            found[name].append(lists.ranks(scorer, answers, splits.everything))
    return {name: torch.cat(parts) for name, parts in found.items()}


def frequency_ranks(splits: Splits) -> Tensor:
    """The filtered ranks of the baseline: the most frequent values of the relation."""
    everything, train, _, test = splits
    owners, roles, answers = train.both_ways(test).T
    entities = torch.arange(len(train.entities))
    found = torch.zeros(len(owners))
    for role, rows in chunks(roles, len(entities)):
        scores = train.frequency(entities, torch.tensor(role)).float().expand(len(rows), -1)
        rivals = torch.ones_like(scores, dtype=torch.bool)
        index, slots = everything.known(owners[rows], roles[rows])
        rivals[index, slots[:, 2]] = False
        found[rows] = ranks(scores, entities == answers[rows, None], rivals)
    return found
