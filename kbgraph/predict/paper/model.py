"""The paper's model as a predictor."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import torch
from scipy.special import log_expit, logit

from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.baselines import PastRate, RowCount
from kbgraph.predict.paper.gcn import BATCH, StarGCN, adam, logits, train_epoch
from kbgraph.predict.paper.stars import Lexicon, Stars
from kbgraph.predict.predictor import Forecast, Trial, TunedPredictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.validation import measure
from kbgraph.predict.windows import Windows
from kbgraph.progress import task

EPOCHS = 25

_PATIENCE = 4
_MOST_STEPS = 40  # in an epoch
_EXAMPLES_PER_CLASS = 1000  # in each window


class PaperPredictor(TunedPredictor, frozen=True, tag="paper's GCN"):
    lexicon: Lexicon
    weights: dict[str, Floats]
    log_odds: float  # of a change in the training windows; batches are balanced
    days: float  # the usual interval there, which the sigmoid's chance is for

    @classmethod
    def validated(
        cls, windows: Windows, earlier: Windows, later: Windows, runtime: Runtime
    ) -> Trial[Self]:
        """Find the epoch that best ranks the later windows, then refit to all for that many."""
        held = later.sample(_EXAMPLES_PER_CLASS, runtime.random())
        labels, lexicon = held.labels.gathered(runtime.ranks), Lexicon.fit(earlier, runtime)
        stars = Stars.at(held.timeline, held.checks, lexicon, runtime)
        losses, aucs = [], []
        for model, loss in cls._epochs(earlier, lexicon, EPOCHS, runtime):
            log_rates = runtime.ranks.concatenate(model._log_rates(stars, runtime))
            losses.append(loss)
            aucs.append(measure(np.exp(log_rates), labels).auc)
            if aucs[-1] >= max(aucs):
                best, epochs = model, len(aucs)
            elif len(aucs) - epochs == _PATIENCE:
                break
        *_, (refitted, _) = cls._epochs(windows, Lexicon.fit(windows, runtime), epochs, runtime)
        simple = (rival.fit(earlier, runtime) for rival in (RowCount, PastRate))
        return Trial(
            refitted,
            chosen=cls.name(),
            rates=best.predict_windows(later, runtime).rate,
            rivals={rival.name(): rival.predict_windows(later, runtime).rate for rival in simple},
            training={"training loss": losses, "validation AUC": aucs},
        )

    @classmethod
    def _epochs(
        cls, windows: Windows, lexicon: Lexicon, count: int, runtime: Runtime
    ) -> Iterator[tuple[Self, float]]:
        """The model, and its training loss, after each epoch."""
        random = runtime.random()
        share, days = runtime.ranks.mean(
            np.column_stack((windows.labels.changed, windows.labels.days))
        )
        sample = windows.sample(_EXAMPLES_PER_CLASS, random)
        stars = Stars.at(sample.timeline, sample.checks, lexicon, runtime)
        steps = min(_MOST_STEPS, sum(runtime.ranks.join([len(sample.checks)])) // BATCH + 5)
        network = seeded_network(stars, runtime)
        shared, optimizer = runtime.shared(network), adam(network)
        with task("Training", total=count) as advance:
            for _ in range(count):
                batches = sample.labels.balanced_batches(steps, BATCH, random)
                loss = train_epoch(
                    shared, optimizer, stars, sample.labels.changed, batches, runtime.device
                )
                weights = {name: w.cpu().numpy().copy() for name, w in network.state_dict().items()}
                yield cls(lexicon, weights, float(logit(share)), float(days)), loss
                advance(1)

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        return Forecast(self._log_rates(Stars.at(timeline, checks, self.lexicon, runtime), runtime))

    def _log_rates(self, stars: Stars, runtime: Runtime) -> Floats:
        """Of the rates at which the chance of a change within `days` is the sigmoid's."""
        network = seeded_network(stars, runtime)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        scores = logits(network, stars, np.arange(len(stars.centre)), runtime.device)
        rates = -log_expit(-(scores.astype(np.float64) + self.log_odds)) / self.days
        return np.asarray(np.log(rates), np.float32)


def seeded_network(stars: Stars, runtime: Runtime) -> StarGCN:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(runtime.settings.seed)
        return StarGCN(stars.vectors.shape[1]).to(runtime.device)
