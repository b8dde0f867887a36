"""Stale answers under each refresh policy, on real history with real questions.

    python -m benchmarks.freshness $KBGRAPH_DATA

A random half of the questions is the log, and the gold entities of the other half are scored.
Change rates are counted, as `sync` counts them before any model is trained.
"""

import sys
from collections import defaultdict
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
from kbgraph.evaluate.freshness import BUDGETS, ReplayDemand, replay, replay_start
from kbgraph.evaluate.sections import with_topics
from kbgraph.predict.runtime import Runtime
from kbgraph.settings import Settings
from kbgraph.settings.schedule import ScheduleSettings

SETS = ("webqsp", "mintaka-en", "simplequestions")
SPLITS = 5
TOPIC_WEIGHTS = (0, 0.05, 1, 5)
SETTINGS = Settings()


def compare(data, timeline, topic, subtopic):
    """The figures of each split, by who linked the log, policy and budget."""
    index = NameIndex.build(named_in(timeline, replay_start(timeline)), SETTINGS.demand.languages)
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

    def note(links, name, row):
        figures[links, name, row["budget"]].append((row["stale_share"], row["kl_bits"]))

    for seed in range(SPLITS):
        log, scored = np.array_split(np.random.default_rng(seed).permutation(len(asked)), 2)
        for links, entities in ("gold", gold), ("linker", linked):
            audience = ReplayDemand(demand(entities, log), demand(gold, scored), hot)
            for row in replay(timeline, audience, topic, subtopic, SETTINGS.schedule, seed=seed):
                note(links, row["policy"], row)
        for weight in TOPIC_WEIGHTS:
            settings = ScheduleSettings(topic_weight=weight)
            for row in replay(timeline, audience, topic, subtopic, settings, only=["kbgraph"]):
                note("linker", f"kbgraph, topic_weight {weight}", row)
    return figures


def show(figures):
    print(f"{'log read by':12}{'policy':30}" + "".join(f"{budget:>26.0%}" for budget in BUDGETS))
    for links, name in dict.fromkeys(key[:2] for key in figures):
        cells = (np.array(figures[links, name, budget]).T for budget in BUDGETS)
        texts = (f"{s.mean():.1%} ± {s.std(ddof=1):.1%}, {kl.mean():.2f} bits" for s, kl in cells)
        print(f"{links:12}{name:30}" + "".join(f"{text:>26}" for text in texts))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    kb = KnowledgeBase(settings=SETTINGS)
    history = replay_history(kb.workspace, folder / "history" / "notable", fewest=2)
    _, placing = with_topics(Report(title=""), history, Runtime.of(kb.workspace, "cpu"))
    show(compare(folder, history, *map(number_topics, placing)))
