"""The paper's model as a predictor."""

from typing import Self

import numpy as np
import torch
from scipy.special import log_expit

from kbgraph.graph.timeline import Floats, Ints, Timeline
from kbgraph.predict.gcn import BATCH, LEARNING_RATE, StarGCN, logits, train_epoch
from kbgraph.predict.predictor import Forecast, Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.stars import Lexicon, Stars
from kbgraph.predict.validation import measure
from kbgraph.predict.windows import Windows
from kbgraph.progress import task

EPOCHS = 25

_PATIENCE = 4
_STEPS_PER_EPOCH = 40
_EXAMPLES_PER_CLASS = 1000  # in each window


class PaperModel(Predictor, frozen=True, tag="paper's GCN"):
    lexicon: Lexicon
    weights: dict[str, Floats]
    log_odds: float  # of a change in the training windows; batches are balanced
    days: float  # the usual interval there, which the sigmoid's chance is for
    losses: list[float]
    aucs: list[float]  # on the held-out windows, after each epoch

    @property
    def embeds(self) -> bool:
        return True

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        return cls.early_stopped(*windows.split(), runtime)

    @classmethod
    def early_stopped(cls, earlier: Windows, later: Windows, runtime: Runtime) -> Self:
        """Learn from the earlier windows, and keep the epoch that best ranks the later ones."""
        ranks, device, random = runtime.ranks, runtime.device, runtime.random()
        lexicon = Lexicon.fit(earlier, runtime)
        train, held = (w.sample(_EXAMPLES_PER_CLASS, random) for w in (earlier, later))
        checks = np.concatenate((train.checks, held.checks))
        stars = Stars.at(earlier.timeline, checks, lexicon, runtime)
        held_graphs, held_labels = (
            np.arange(len(train.checks), len(checks)),
            held.labels.gathered(ranks),
        )

        network = seeded_network(stars, runtime)
        optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        shared = runtime.shared(network)
        losses: list[float] = []
        aucs: list[float] = []
        with task("Training", total=EPOCHS) as advance:
            while len(aucs) < EPOCHS and len(aucs) - np.argmax([0, *aucs]) < _PATIENCE:
                batches = train.labels.balanced_batches(_STEPS_PER_EPOCH, BATCH, random)
                losses.append(
                    train_epoch(shared, optimizer, stars, train.labels.changed, batches, device)
                )
                scores = ranks.concatenate(logits(network, stars, held_graphs, device))
                aucs.append(measure(np.exp(scores), held_labels).auc)
                if aucs[-1] == max(aucs):
                    weights = {k: v.cpu().numpy().copy() for k, v in network.state_dict().items()}
                advance(1)

        share, days = ranks.mean(np.column_stack((earlier.labels.changed, earlier.labels.days)))
        return cls(lexicon, weights, float(np.log(share / (1 - share))), float(days), losses, aucs)

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        stars = Stars.at(timeline, checks, self.lexicon, runtime)
        network = StarGCN(stars.vectors.shape[1])
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        scores = logits(network.to(runtime.device), stars, np.arange(len(checks)), runtime.device)
        # The rate at which the chance of no change in `days` is one minus the sigmoid.
        rate = -log_expit(-(scores.astype(np.float64) + self.log_odds)) / self.days
        return Forecast(np.log(rate).astype(np.float32))


def seeded_network(stars: Stars, runtime: Runtime) -> StarGCN:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(runtime.settings.seed)
        return StarGCN(stars.vectors.shape[1]).to(runtime.device)
