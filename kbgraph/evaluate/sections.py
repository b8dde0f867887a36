"""The parts of an evaluation's report that surround the forward test: topics, and the replay."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kbgraph.demand.guess import number_topics
from kbgraph.evaluate.contents import Curve, Report, Table
from kbgraph.evaluate.freshness import RateEstimator, ReplayDemand, replay, replay_start
from kbgraph.evaluate.topic_map import map_points
from kbgraph.graph.entities import text_terms
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.predictor import Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import NO_TEXT, term_values, texts_at
from kbgraph.settings.schedule import ScheduleSettings
from kbgraph.topics.clustering import FIT_SAMPLE, elbow
from kbgraph.topics.naming import split_words
from kbgraph.topics.tree import grow, place

_ATTRIBUTES = 15


class TopicAssignment(NamedTuple):
    """Each entity's topic and subtopic, by id."""

    topic: list[str]
    subtopic: list[str]


def with_volatility(report: Report, timeline: Timeline) -> Report:
    counts = Counter(timeline.attributes[attribute] for attribute in timeline.edited[1].tolist())
    volatile = {timeline.names.get(key, key): n for key, n in counts.most_common(_ATTRIBUTES)}
    return replace(report, volatile=volatile)


def with_topics(
    report: Report, timeline: Timeline, runtime: Runtime
) -> tuple[Report, TopicAssignment]:
    """Cluster the texts as they were when the test began. Later entities join the nearest."""
    start, seed = replay_start(timeline), runtime.settings.seed
    after = timeline.checks_before(
        np.arange(len(timeline.ids)), np.full(len(timeline.ids), start + 1)
    )
    checks = np.maximum(after - 1, timeline.offsets[:-1])
    texts, text = texts_at(timeline, checks, runtime.language)
    vectors = runtime.embedder.embed(texts)[text]
    known = np.flatnonzero((timeline.checks.at[checks] <= start) & vectors.any(axis=1))
    sample = runtime.random().permutation(known)[:FIT_SAMPLE]
    bend = elbow(vectors[sample], seed)
    words = split_words((texts[i] for i in text[sample]), runtime.language)
    tree = grow([], vectors[sample], words, bend.k, seed) if len(sample) else []

    subtopics = place(tree, vectors)
    topics = [subtopic.partition(".")[0] for subtopic in subtopics]
    names = {topic.id: topic.name for topic in tree}
    label = term_values(
        timeline, timeline.held(checks), len(checks), text_terms(runtime.language, ("label",))
    )
    labels = [
        key if value == NO_TEXT else timeline.values[value]
        for key, value in zip(timeline.ids, label, strict=True)
    ]
    points = map_points(labels, [names.get(topic, topic) for topic in topics], vectors)
    drawn = replace(
        report, elbow=Curve("SSE", bend.ks, bend.sse), chosen_k=bend.k, topic_map=points
    )
    return drawn, TopicAssignment(topics, subtopics)


def predicted_rates(predictor: Predictor, runtime: Runtime) -> RateEstimator:
    return lambda known: predictor.predict(known, known.latest, runtime).rate.astype(np.float64)


def with_replay(
    report: Report,
    timeline: Timeline,
    audience: ReplayDemand,
    assignment: TopicAssignment,
    predictor: Predictor,
    runtime: Runtime,
    settings: ScheduleSettings,
) -> Report:
    rates = predicted_rates(predictor, runtime)
    topic, subtopic = map(number_topics, assignment)
    rows = replay(
        timeline,
        audience,
        topic,
        subtopic,
        settings,
        predictor=rates,
        seed=runtime.settings.seed,
        language=runtime.language,
    )
    lines = [
        Curve(
            policy,
            *(
                [row[key] for row in rows if row["policy"] == policy]
                for key in ("budget", "stale_share")
            ),
        )
        # The first line is drawn as ours: bold, and on top.
        for policy in dict.fromkeys(["kbgraph", *(row["policy"] for row in rows)])
    ]
    note = (
        "A replay of the test windows, as the mean of just before and just after each refresh. "
        "A policy learns only from the checks that it pays for."
    )
    tables = [*report.tables, Table("Stale answers", rows, note)]
    return replace(report, tables=tables, staleness=lines, staleness_note=note)
