"""Stale answers under each refresh policy, on real history with real questions.

    python -m benchmarks.freshness $KBGRAPH_DATA

A random half of the questions is the log, and the gold entities of the other half are scored.
Change rates are the default model's, trained on the windows before the replay.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.linking import questions
from kbgraph import KnowledgeBase
from kbgraph.demand.guess import number_topics
from kbgraph.demand.hot import read_hot_list
from kbgraph.demand.linking.catalogue import named_in
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.linker import Linker
from kbgraph.evaluate.commands import replay_history
from kbgraph.evaluate.contents import Report
from kbgraph.evaluate.forward import split_history
from kbgraph.evaluate.freshness import ReplayDemand, replay, replay_start
from kbgraph.evaluate.sections import predicted_rates, with_topics
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.training import train
from kbgraph.settings import Settings
from kbgraph.settings.schedule import ScheduleSettings

SETS = ("webqsp", "mintaka-en", "simplequestions")
SPLITS, BUDGETS = 3, (0.02, 0.1)
TOPIC_WEIGHTS = (0, 1, 5)
COLUMNS = ("stale_share", "after_refresh", "kl_bits")
SETTINGS = Settings()


def compare(data, timeline, topic, subtopic, trained):
    """The figures of each split, by policy and budget."""
    start = replay_start(timeline)
    index = NameIndex.build(named_in(timeline, start), SETTINGS.demand.languages)
    linker = Linker(index, SETTINGS.demand)
    position = {id: i for i, id in enumerate(timeline.ids)}
    hot = [position[id] for id in read_hot_list(data / "hot/enwiki-most-viewed-2021.jsonl", index)]
    asked = [question for name in SETS for question in questions(data, name)]
    gold = [question["entities"] + question["not_in_catalog"] for question in asked]
    linked = [linker.link(question["query"]).entities for question in asked]

    def demand(entities, lines):
        found = [position[id] for line in lines for id in entities[line] if id in position]
        return np.bincount(found, minlength=len(position)).astype(float)

    figures = defaultdict(list)

    def note(audience, seed, variant="", settings=SETTINGS.schedule, **options):
        options |= {"only": ["kbgraph"]} if variant else {}
        for row in replay(
            timeline, audience, topic, subtopic, settings, budgets=BUDGETS, seed=seed, **options
        ):
            name = f"kbgraph, {variant}" if variant else row["policy"]
            figures[name, row["budget"]].append([row[key] for key in COLUMNS])

    one_rate = np.full(len(position), np.mean(trained(timeline.seen(timeline.checks.at <= start))))
    for seed in range(SPLITS):
        log, scored = np.array_split(np.random.default_rng(seed).permutation(len(asked)), 2)
        audience = ReplayDemand(demand(linked, log), demand(gold, scored), hot)
        note(audience, seed, predictor=trained)
        note(audience, seed, "counted rates")
        note(audience, seed, "one rate for all", predictor=lambda _: one_rate)
        note(replace(audience, asked=demand(gold, log)), seed, "counted, gold log")
        for weight in TOPIC_WEIGHTS:
            settings = ScheduleSettings(topic_weight=weight)
            note(audience, seed, f"counted, topic_weight {weight}", settings)
    return figures


def show(figures):
    print("Stale answers over the window (just after a refresh), and KL")
    print(f"{'policy':36}" + "".join(f"{budget:>36.0%}" for budget in BUDGETS))
    for name in dict.fromkeys(name for name, _ in figures):
        cells = (np.array(figures[name, budget]).T for budget in BUDGETS)
        texts = (
            f"{s.mean():.1%} ± {s.std(ddof=1):.1%} ({after.mean():.1%}), {kl.mean():.2f} bits"
            for s, after, kl in cells
        )
        print(f"{name:36}" + "".join(f"{text:>36}" for text in texts))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    kb = KnowledgeBase(settings=SETTINGS)
    history = replay_history(kb.workspace, folder / "history" / "notable", fewest=2)
    runtime = Runtime.of(kb.workspace, "cpu")
    _, placing = with_topics(Report(title=""), history, runtime)
    model = train("default", split_history(history, runtime)[0], runtime)
    rates = predicted_rates(model.predictor, runtime)
    show(compare(folder, history, *map(number_topics, placing), rates))
