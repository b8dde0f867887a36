"""The graph network at the core of the default model."""

from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np

from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.groups import Members
from kbgraph.graph.timeline import Timeline
from kbgraph.predict import default
from kbgraph.predict.default.features import FeatureExtractor, Features, FeatureVocabulary
from kbgraph.predict.default.heads import Inputs, inputs_of, opinion
from kbgraph.predict.default.peers import GroupCounts, Peers
from kbgraph.predict.predictor import OTHER, Forecast, Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import last_checks
from kbgraph.predict.windows import Windows
from kbgraph.progress import task

_MOST_ATTRIBUTES = 63
_MOST_GROUPS, _FEWEST_MEMBERS = 30_000, 4
_EXAMPLES_PER_CLASS = 800  # in each window
_CHUNK = 4096


class GraphNetwork(Predictor, frozen=True, tag="graph network"):
    """It keeps what the groups knew, so scoring an entity reads only that entity."""

    vocabulary: FeatureVocabulary
    peers: Peers
    weights: dict[str, Floats]
    intercept: float
    losses: list[float]

    def __post_init__(self) -> None:
        # NumPy would stretch a row or a column to fit, and say nothing.
        groups, attributes = len(self.vocabulary.groups), len(self.vocabulary.attributes)
        table = (groups, attributes)
        shapes = [array.shape for array in msgspec.structs.astuple(self.peers)]
        if shapes != [(groups,), table, table, (groups,), (2, attributes)]:
            raise ValueError("The groups' tables do not fit the vocabulary.")
        entity = len(self.weights["entity"])
        wanted = dict.fromkeys(("entity", "mean", "spread", "prior"), (entity,)) | {
            "entity_to_attribute": (entity, 2),
            "attribute": (len(self.weights["attribute"]), 2),
        }
        if {name: array.shape for name, array in self.weights.items()} != wanted:
            raise ValueError("The heads' weights do not fit each other.")

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        vocabulary = _vocabulary(windows, runtime)
        extractor = FeatureExtractor(windows.timeline, vocabulary, runtime)
        sampled = windows.sample(_EXAMPLES_PER_CLASS, runtime.random())
        if len(windows.ends) > 1:  # in the first, no group knew anything yet
            sampled = sampled.take(sampled.labels.window > 0)

        counts, inputs = (
            GroupCounts(len(vocabulary.groups), len(vocabulary.attributes), runtime.ranks),
            [],
        )
        with task("Reading windows", total=len(windows.ends)) as advance:
            for number, end in enumerate(windows.ends.tolist()):
                examples = extractor.state(sampled.checks[sampled.labels.window == number])
                features = extractor.features(examples, counts.peers())
                inputs.append(inputs_of(features))
                window = windows.take(windows.labels.window == number)
                state, edited = extractor.state(window.checks), extractor.edited(window.checks + 1)
                counts.add(state.members, state.counts > 0, edited, window.labels, end)
                advance(1)

        joined = Inputs(*(np.concatenate(arrays) for arrays in zip(*inputs, strict=True)))
        edited = extractor.edited(sampled.checks + 1)
        taught = default.fitting.Examples(joined, sampled.labels, edited)
        weights, losses = default.fitting.fit_heads(features, taught, len(windows.ends), runtime)
        unchanged = opinion(weights, joined)[0][~sampled.labels.changed]
        intercept = float(np.log(vocabulary.mean_rate / runtime.ranks.mean(np.exp(unchanged))))
        return cls(vocabulary, counts.peers(), weights, intercept, losses)

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        parts = [self.score(f) for f in self.features(timeline, checks, runtime)]
        log_rate, shares = map(np.concatenate, zip(*parts, strict=True))
        return Forecast(log_rate, self.vocabulary.attributes, shares)

    def features(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Iterator[Features]:
        extractor = FeatureExtractor(timeline, self.vocabulary, runtime)
        for chunk in np.array_split(checks, len(checks) // _CHUNK + 1):
            yield extractor.features(extractor.state(chunk), self.peers)

    def score(self, features: Features) -> tuple[Floats, Floats]:
        """Log rates, and each attribute's share."""
        score, shares = opinion(self.weights, inputs_of(features))
        return score + self.intercept, shares


def _vocabulary(windows: Windows, runtime: Runtime) -> FeatureVocabulary:
    timeline, ranks, signals = windows.timeline, runtime.ranks, runtime.settings.signals
    check, attribute = timeline.edited
    edits = np.bincount(
        attribute[np.isin(check, windows.checks + 1)], minlength=len(timeline.attributes)
    )
    counts = dict(zip(timeline.attributes, edits.tolist(), strict=True))
    counts.pop(OTHER, None)
    return FeatureVocabulary(
        signals,
        (*ranks.commonest(counts, _MOST_ATTRIBUTES, 1), OTHER),
        _largest_groups(windows, runtime),
        min(ranks.join(timeline.times[:1].tolist())),
        windows.mean_rate(ranks),
    )


def _largest_groups(windows: Windows, runtime: Runtime) -> list[str]:
    """Among the entities as they last were in these windows."""
    members = Members(windows.timeline, runtime.settings.signals, runtime.language)
    checks = last_checks(windows)
    sizes = members.at(checks, windows.timeline.held(checks)).sum(axis=0)
    shared = np.flatnonzero(sizes * runtime.ranks.size >= _FEWEST_MEMBERS)
    counts = zip(members.groups.take(shared).to_pylist(), sizes[shared].tolist(), strict=True)
    return runtime.ranks.commonest(dict(counts), _MOST_GROUPS, _FEWEST_MEMBERS)
