"""Reach the best MRR of PyKEEN's ComplEx on CoDEx-S, against the time that PyKEEN takes to.

Each side's length of training is chosen on the validation split. The peer's time leaves out its
evaluation; ours includes fitting the blend.
"""

import time

import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.training import LCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from benchmarks.harness import Bench, MemoryWatch, Result, Timing
from kbgraph.reason.facts.link_prediction import Splits, filtered_ranks, read_splits
from kbgraph.reason.facts.model import FactModel
from kbgraph.reason.training import TrainingOptions, seeded

OUR_EPOCHS = 4
EPOCHS_PER_CHECK = 5
PATIENCE = 2


def train_peer(splits: Splits) -> Timing:
    """Train until validation stops improving. Gives the time to its best, and its test MRR."""
    everything, train, valid, test = splits
    triples = CoreTriplesFactory(
        train.triples, len(train.entities), len(train.properties), create_inverse_triples=True
    )
    model = ComplEx(
        triples_factory=triples,
        embedding_dim=128,
        loss="crossentropy",
        entity_initializer=lambda weights: torch.nn.init.normal_(weights, std=0.01),
        relation_initializer=lambda weights: torch.nn.init.normal_(weights, std=0.01),
        regularizer_kwargs={"p": 3, "weight": 0.05, "normalize": False},
        random_seed=0,
    )
    optimiser = torch.optim.Adagrad(model.parameters(), lr=0.1)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=optimiser,
        automatic_memory_optimization=False,
    )

    def mrr(split: torch.Tensor) -> float:
        results = RankBasedEvaluator().evaluate(
            model,
            split,
            batch_size=256,
            use_tqdm=False,
            additional_filter_triples=[everything.triples],
        )
        return results.get_metric("both.realistic.inverse_harmonic_mean_rank")

    checks: list[tuple[float, float, float]] = []
    seconds = 0.0
    with MemoryWatch() as memory:
        while len(checks) <= PATIENCE or max(checks) in checks[-PATIENCE:]:
            start = time.perf_counter()
            loop.train(
                triples,
                num_epochs=EPOCHS_PER_CHECK * (len(checks) + 1),
                batch_size=256,
                continue_training=bool(checks),
                use_tqdm=False,
            )
            seconds += time.perf_counter() - start
            checks.append((mrr(valid), seconds, mrr(test)))
    _, seconds, test_mrr = max(checks)
    return Timing([seconds], memory.peak_mb - memory.start_mb, test_mrr)


def run(bench: Bench) -> Result:
    if bench.data is None:
        raise SystemExit("The link prediction benchmark needs CoDEx-S: set KBGRAPH_DATA.")
    splits = read_splits(bench.data / "codex" / "codex-s")

    def train() -> FactModel:
        with seeded(0):
            model = FactModel(splits.train.entities, splits.train.properties)
            model.fit(splits.train, splits.valid, TrainingOptions(OUR_EPOCHS))
        return model

    ours, peer = bench.time(train), train_peer(splits)
    ranks = filtered_ranks(splits, ours.value, {"default": ours.value.blend})["default"]
    mrr = float(ranks.reciprocal().mean())
    assert mrr >= peer.value
    note = f"test MRR {mrr:.3f} after {OUR_EPOCHS} epochs; the peer's best is {peer.value:.3f}"
    return Result("link prediction", 2.0, ours, {"PyKEEN ComplEx": peer}, [note])
