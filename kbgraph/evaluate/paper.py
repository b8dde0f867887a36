"""The experiments of Tong et al., on any history: their Tables 1 to 4, and Figures 5 and 6."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from kbgraph.errors import InputError
from kbgraph.evaluate.contents import Curve, Report, Table
from kbgraph.evaluate.metrics import classification, margin
from kbgraph.graph.arrays import Floats, Ints, Mask
from kbgraph.graph.timeline import Timeline
from kbgraph.phrases import counted
from kbgraph.predict.paper.gcn import adam, logits, train_epoch
from kbgraph.predict.paper.model import EPOCHS, seeded_network
from kbgraph.predict.paper.stars import Lexicon, Stars
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import text_sample
from kbgraph.predict.windows import Windows
from kbgraph.progress import task
from kbgraph.topics.clustering import elbow, nearest

_PER_CLASS = 500
_FEWEST_PER_CLASS = 15
_BATCH = 32
_CURVES = ("loss", "auc", "precision_changed", "recall_changed")

Runs = dict[tuple[str, bool], list[dict[str, float]]]  # by model and use of topics, for each seed


def reproduce(timeline: Timeline, runtimes: list[Runtime]) -> Report:
    """Each seed draws its own entities and its own split."""
    windows = Windows.of(timeline, runtimes[0].ranks)
    runs: Runs = defaultdict(list)
    histories = []
    with task("The paper's experiments", total=len(runtimes)) as advance:
        for runtime in runtimes:
            sample = balanced_sample(windows, runtime.random())
            changed = sample.labels.changed
            parts = training, _, test = _split(changed, runtime.settings.seed)
            lexicon = Lexicon.fit(sample.take(training), runtime)
            for topics in (False, True):
                known = lexicon if topics else replace(lexicon, centroids=None)
                stars = Stars.at(timeline, sample.checks, known, runtime)
                chances = dict(_classical(_table(sample, stars, known), changed, parts, runtime))
                chances["GCN"], history = _gcn(stars, changed, parts, runtime)
                for model, chance in chances.items():
                    runs[model, topics].append(classification(chance, changed[test]))
            histories.append(history)
            advance(1)

    sample = balanced_sample(windows, runtimes[0].random())
    bend = elbow(text_sample(sample, runtimes[0]), runtimes[0].settings.seed)
    return Report(
        title="",
        tables=[_attribute_counts(sample), *_result_tables(runs, len(sample.checks))],
        elbow=Curve("SSE", bend.ks, bend.sse),
        chosen_k=bend.k,
        training={
            name.replace("_", " of "): [
                Curve(
                    part,
                    [*range(1, EPOCHS + 1)],
                    np.mean([h[part, name] for h in histories], 0).tolist(),
                )
                for part in ("training", "validation")
            ]
            for name in _CURVES
        },
    )


def balanced_sample(windows: Windows, random: np.random.Generator) -> Windows:
    """Distinct entities, half of them changed. Each window gives as many of either class."""
    entity, (window, changed, _) = windows.timeline.checks.entity[windows.checks], windows.labels
    shuffled = random.permutation(len(entity))
    unchanged = [
        iter(shuffled[(window[shuffled] == w) & ~changed[shuffled]])
        for w in range(len(windows.ends))
    ]
    used: set[int] = set()
    rows: list[int] = []
    for row in shuffled[changed[shuffled]]:
        if entity[row] in used:
            continue
        free = (other for other in unchanged[window[row]] if entity[other] not in used)
        if (
            partner := next((other for other in free if entity[other] != entity[row]), None)
        ) is not None:
            rows += [row, partner]
            used |= {entity[row], entity[partner]}
        if len(rows) == 2 * _PER_CLASS:
            break
    if len(rows) < 2 * _FEWEST_PER_CLASS:
        raise InputError(
            f"The paper's experiments need {_FEWEST_PER_CLASS} changed and as many unchanged "
            f"entities, and this history gives {len(rows) // 2}. Use a larger one."
        )
    return windows.take(np.array(rows))


def _split(changed: Mask, seed: int) -> tuple[Ints, Ints, Ints]:
    """64% to train, 16% to validate and 20% to test."""
    rest, test = train_test_split(
        np.arange(len(changed)), test_size=0.2, stratify=changed, random_state=seed
    )
    training, validation = train_test_split(
        rest, test_size=0.2, stratify=changed[rest], random_state=seed
    )
    return training, validation, test


def _table(sample: Windows, stars: Stars, lexicon: Lexicon) -> Floats:
    """For models that take no graph: the text's vector, the counts, and the topic."""
    timeline, texts = sample.timeline, stars.vectors[stars.centre]
    row, fact = timeline.statements(sample.checks)
    attributes, column = np.unique(timeline.facts.attribute[fact], return_inverse=True)
    counts = np.zeros((len(texts), len(attributes)))
    np.add.at(counts, (row, column), 1)
    marks = np.bincount(lexicon.marks_at(timeline, sample.checks), minlength=len(texts))[:, None]
    columns = [texts, np.log1p(counts), np.log1p(marks)]
    if lexicon.centroids is not None:
        columns.append(np.eye(len(lexicon.centroids))[nearest(texts, lexicon.centroids)])
    return np.hstack(columns, dtype=np.float32)


def _classical(
    table: Floats, changed: Mask, parts: tuple[Ints, ...], runtime: Runtime
) -> Iterator[tuple[str, Floats]]:
    (training, _, test), seed = parts, runtime.settings.seed
    models = {
        "Logistic regression": LogisticRegression(),
        "Random forest": RandomForestClassifier(random_state=seed),
        "Decision tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=seed),
        "MLP": MLPClassifier(
            max_iter=EPOCHS, batch_size=min(_BATCH, len(training)), random_state=seed
        ),
    }
    for name, model in models.items():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(table[training], changed[training])
        yield name, model.predict_proba(table[test])[:, 1]
    yield "SVM", expit(SVC().fit(table[training], changed[training]).decision_function(table[test]))


def _gcn(
    stars: Stars, changed: Mask, parts: tuple[Ints, ...], runtime: Runtime
) -> tuple[Floats, dict[tuple[str, str], list[float]]]:
    """The test chances at the epoch of least validation loss, and the measures after each epoch."""
    (training, validation, test), random, device = parts, runtime.random(), runtime.device
    network = seeded_network(stars, runtime)
    optimizer = adam(network)
    history, chances = defaultdict(list), []
    for _ in range(EPOCHS):
        batches = np.array_split(random.permutation(training), len(training) // _BATCH or 1)
        train_epoch(network, optimizer, stars, changed, batches, device)
        chance = expit(logits(network, stars, np.arange(len(changed)), device))
        chances.append(chance[test])
        for part, rows in (("training", training), ("validation", validation)):
            measures = classification(chance[rows], changed[rows])
            measures["loss"] = log_loss(changed[rows], chance[rows])
            for name in _CURVES:
                history[part, name].append(measures[name])
    return chances[np.argmin(history["validation", "loss"])], history


def _attribute_counts(sample: Windows) -> Table:
    timeline = sample.timeline
    row, fact = timeline.statements(sample.checks)
    held = np.unique(np.stack((row, timeline.facts.attribute[fact])), axis=1)[1]
    attributes, counts = np.unique(held, return_counts=True)
    names = [timeline.names.get(key := timeline.attributes[a], key) for a in attributes]
    ranked = sorted(zip(-counts, names, strict=True))
    rows = [
        {"rank": i, "attribute": name, "entities": int(-n)} for i, (n, name) in enumerate(ranked, 1)
    ]
    note = (
        f"The commonest and rarest of {len(rows)} attributes, in {len(sample.checks):,} entities."
    )
    return Table("Table 1: attributes", rows[:4] + rows[4:][-1:], note)


def _result_tables(runs: Runs, entities: int) -> list[Table]:
    def row(model: str, topics: bool, names: list[str]) -> dict[str, Any]:
        summary: dict[str, Any] = {"model": model}
        for name in names:
            values = [run[name] for run in runs[model, topics]]
            summary |= {name: float(np.mean(values)), f"{name}_margin": margin(values)}
        return summary

    def topic_gain(model: str) -> dict[str, Any]:
        pairs = zip(runs[model, True], runs[model, False], strict=True)
        gains = [with_topics["auc"] - without["auc"] for with_topics, without in pairs]
        return {"auc_gain_from_topics": float(np.mean(gains)), "gain_margin": margin(gains)}

    models, measures = [model for model, topics in runs if topics], [*runs["GCN", True][0]]
    seeds = counted(len(runs["GCN", True]), "seed")
    note = f"{entities:,} entities; the mean of {seeds}, with 95% margins."
    return [
        Table(
            "Table 2: models", [row(m, True, measures[:3]) | topic_gain(m) for m in models], note
        ),
        Table("Table 3: without topics", [row(m, False, measures[3:]) for m in models], note),
        Table("Table 4: with topics", [row(m, True, measures[3:]) for m in models], note),
    ]
