"""Runs the benchmark that suits a folder, beside the simple baselines."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.graph.stories import Story
from kbgraph.reason.facts.graph import QUALIFIERS
from kbgraph.reason.facts.link_prediction import Splits, frequency_ranks, link_ranks, read_splits
from kbgraph.reason.ranking import figures
from kbgraph.reason.stories import culprits, hidden_slots
from kbgraph.reason.stories.files import read_story_files, story_files
from kbgraph.reason.stories.kinds import KINDS, train_on_stories
from kbgraph.reason.stories.slots import Scorer, Slots, role_names
from kbgraph.reason.stories.virtual_scene import PLACEMENTS
from kbgraph.reason.training import TrainingOptions
from kbgraph.workspace import Row

log = logging.getLogger(__name__)


def evaluate(
    path: Path, options: TrainingOptions, splits: int, seeds: int, show_ranks: bool
) -> list[Row]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a folder of stories or of triples.")
    if not story_files(path):
        return _link_rows(read_splits(path), options)
    stories = read_story_files([path])
    case_file = path / "cases.json"
    cases = culprits.read_cases(case_file, stories) if case_file.is_file() else []
    repeats = _with_seeds(options, splits)
    rows = _slot_rows("hidden-slots", stories, repeats, hidden_slots.HIDDEN_ROLES, list(KINDS))
    if not rows:
        raise InputError("The stories are too short to hide a tenth of their slots. Add more.")
    rows += _slot_rows("means", stories, repeats, ["how"], ["default"])
    motives = hidden_slots.motive_ranks(stories)
    rows += [figures("motive", name, ranks) for name, ranks in motives.items()]
    if cases and seeds:
        rows += _culprit_rows(stories, cases, _with_seeds(options, seeds), show_ranks)
    return rows


def _link_rows(splits: Splits, options: TrainingOptions) -> list[Row]:
    found = link_ranks(splits, options) | {"relation-frequency": frequency_ranks(splits)}
    main = torch.from_numpy(splits.test.questions.places < QUALIFIERS)
    rows = [figures("link-prediction", model, ranks[main]) for model, ranks in found.items()]
    if not main.all():
        models = ("default", "without-transformer", "relation-frequency")
        rows += [figures("qualifier-values", model, found[model][~main]) for model in models]
    return rows


def _with_seeds(options: TrainingOptions, count: int) -> list[TrainingOptions]:
    return [replace(options, seed=options.seed + number) for number in range(count)]


def _slot_rows(
    task: str,
    stories: Sequence[Story],
    repeats: list[TrainingOptions],
    roles: Sequence[str],
    kinds: list[str],
) -> list[Row]:
    found: dict[str, list[Tensor]] = defaultdict(list)
    for number, options in enumerate(repeats, 1):
        kept, hidden = hidden_slots.hide_slots(stories, options.seed, roles)
        if not any(hidden):
            return []
        log.info("Measuring %s: split %d of %d.", task, number, len(repeats))
        scorers: dict[str, Scorer] = {kind: train_on_stories(kind, kept, options) for kind in kinds}
        scorers |= {"recency": hidden_slots.recency, "role-frequency": hidden_slots.role_frequency}
        tables = [Slots(story, role_names(kept)) for story in kept]
        for name, scorer in scorers.items():
            found[name] += map(partial(hidden_slots.hidden_ranks, scorer), tables, hidden)
    return [figures(task, name, torch.cat(ranks)) for name, ranks in found.items()]


def _culprit_rows(
    stories: Sequence[Story],
    cases: list[culprits.Case],
    repeats: list[TrainingOptions],
    show_ranks: bool,
) -> list[Row]:
    baselines = {"most-frequent": culprits.most_frequent, "last-64": culprits.most_frequent_lately}
    rows = []
    for condition, seen in culprits.conditions(stories, cases).items():
        log.info("Culprits: %s.", condition)
        runs: dict[tuple[str, str], Sequence[Scorer]] = {}
        for kind in KINDS:
            models = [train_on_stories(kind, seen, options) for options in repeats]
            runs |= {(kind, placement): models for placement in PLACEMENTS}
        runs |= {(name, "after"): [baseline] for name, baseline in baselines.items()}
        roles = role_names(seen)
        for (name, placement), scorers in runs.items():
            ranks = torch.stack(
                [culprits.culprit_ranks(each, roles, seen, cases, placement) for each in scorers]
            )
            row = figures(f"culprit/{condition}/{placement}", name, ranks)
            if show_ranks:
                row["ranks"] = " ".join(
                    "/".join(f"{r:g}" for r in case) for case in ranks.T.tolist()
                )
            rows.append(row)
    return rows
