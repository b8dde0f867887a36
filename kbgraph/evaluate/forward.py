"""Train on the first 70% of a history's windows, and test on each of the rest."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from kbgraph.errors import InputError
from kbgraph.evaluate.contents import Curve, Report, Table
from kbgraph.evaluate.freshness import replay_start
from kbgraph.evaluate.metrics import attribute_measures, margin
from kbgraph.graph.timeline import Timeline
from kbgraph.phrases import counted
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.features import edit_table
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.predictor import Forecast, Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.trained import TrainedModel
from kbgraph.predict.training import train
from kbgraph.predict.validation import BUDGET, Measures, curves, measure_windows
from kbgraph.predict.windows import Windows
from kbgraph.progress import task
from kbgraph.settings.predict import Signal


class Split(NamedTuple):
    training: Windows
    test: Windows


def split_history(timeline: Timeline, runtime: Runtime) -> Split:
    """A test label needs its entity in two snapshots in a row, and a window with both classes."""
    times = timeline.times
    cut = int(np.searchsorted(times, replay_start(timeline)))
    snapshot, checks = np.searchsorted(times, timeline.checks.at), timeline.followed
    checks = checks[(snapshot[checks] >= cut) & (snapshot[checks + 1] == snapshot[checks] + 1)]
    test = Windows.ending(timeline, checks, times[cut + 1 :])
    window, changed, _ = test.labels
    share = np.bincount(window, changed)[window] / np.bincount(window)[window]
    if not (mixed := (share > 0) & (share < 1)).any():
        raise InputError(
            "No test window holds both changed and unchanged entities. Add later snapshots."
        )
    return Split(Windows.of(timeline, runtime.ranks, times[cut]), test.take(mixed))


def shuffle_labels(timeline: Timeline, random: np.random.Generator) -> Timeline:
    """Deal each snapshot's labels out at random. Only a leak could then beat chance."""
    labelled, changed = timeline.followed + 1, timeline.checks.changed.copy()
    at = timeline.checks.at[labelled]
    dealt = np.lexsort((random.random(len(at)), at))
    changed[labelled[np.argsort(at, kind="stable")]] = changed[labelled[dealt]]
    return replace(timeline, checks=timeline.checks._replace(changed=changed))


def compare_predictors(split: Split, runtimes: list[Runtime]) -> tuple[Report, TrainedModel]:
    """The test of each predictor, once for each runtime's seed; and the first default model."""
    training, test = split
    forecasts: dict[str, list[Forecast]] = defaultdict(list)
    models: dict[str, list[TrainedModel]] = defaultdict(list)
    with task("Evaluating", total=2 * len(runtimes)) as advance:
        for runtime in runtimes:
            for kind in ("default", "paper"):
                models[kind].append(model := train(kind, training, runtime))
                forecasts[f"{kind} model"].append(_forecast(model.predictor, test, runtime))
                advance(1)
            blend = models["default"][-1].predictor
            assert isinstance(blend, Blend)
            for part in blend.parts:
                forecasts[part.name()].append(_forecast(part, test, runtime))

    rows = [
        {"predictor": name, **_summary(_measured(runs, test))} for name, runs in forecasts.items()
    ]
    chosen = ", then ".join(dict.fromkeys(model.metrics.chosen for model in models["default"]))
    seeds = f"the mean of {len(runtimes)} seeds" if runtimes[1:] else "one seed"
    note = (
        f"{counted(len(training.ends), 'window')} trained and "
        f"{len(test.labels.rows_by_window())} tested; "
        f"{seeds}. Margins are 95% intervals over the test windows. "
        f"Recall is at a budget of {BUDGET:.0%}. Validation chose {chosen}."
    )
    drawn = curves({name: runs[0].rate for name, runs in forecasts.items()}, test.labels)
    lines = {kind: [Curve(name, *line) for name, line in by.items()] for kind, by in drawn.items()}
    report = Report(
        title="",
        headlines={"AUC": rows[0]["auc"], f"Recall at {BUDGET:.0%}": rows[0]["recall"]},
        tables=[
            Table("Forward test", rows, note),
            *_attribute_table(forecasts["default model"], split),
        ],
        roc=lines["roc"],
        precision_recall=lines["precision_recall"],
        calibration=lines["calibration"],
        training=_training_curves([runs[0] for runs in models.values()]),
    )
    return report, models["default"][0]


def ablate(split: Split, runtimes: list[Runtime]) -> Table:
    """Switch each signal over in turn, in the network alone: a blend would cover for it."""
    usual = runtimes[0].settings.signals
    variants = {"as set": usual}
    for signal in get_args(Signal):
        others = tuple(other for other in usual if other != signal)
        variants |= (
            {f"without {signal}": others}
            if signal in usual
            else {f"with {signal}": (*usual, signal)}
        )
    measured = {}
    with task("Ablating", total=len(variants)) as advance:
        for name, signals in variants.items():
            varied = [runtime.using(signals=signals) for runtime in runtimes]
            runs = [_forecast(GraphNetwork.fit(split.training, r), split.test, r) for r in varied]
            measured[name] = _measured(runs, split.test)["auc"]
            advance(1)
    rows = [
        {
            "signals": name,
            "auc": float(aucs.mean()),
            "auc_change": float(change.mean()),
            "change_margin": margin(change),
        }
        for name, aucs in measured.items()
        for change in [aucs - measured["as set"]]
    ]
    return Table(
        "Ablation", rows, "Margins are 95% intervals of the change, paired by test window."
    )


def _forecast(predictor: Predictor, test: Windows, runtime: Runtime) -> Forecast:
    return predictor.predict(test.timeline, test.checks, runtime)


def _measured(runs: list[Forecast], test: Windows) -> dict[str, np.ndarray]:
    """Each measure in each window, as the mean over the runs."""
    means = np.mean([measure_windows(run.rate, test.labels) for run in runs], axis=0)
    return dict(zip(Measures._fields, means.T, strict=True))


def _summary(measured: dict[str, np.ndarray]) -> dict[str, Any]:
    means = {name: float(values.mean()) for name, values in measured.items()}
    return {"auc": means["auc"], "auc_margin": margin(measured["auc"])} | means


def _attribute_table(runs: list[Forecast], split: Split) -> list[Table]:
    attributes, changed = runs[0].attributes, split.test.labels.changed
    table = edit_table(split.test.timeline, attributes)
    edited = table[split.test.checks[changed] + 1].toarray() > 0
    if len(attributes) < 2 or not edited.any():
        return []
    counts = table[split.training.checks + 1].sum(axis=0) + 1
    candidates = {
        "attribute head": [run.shares[changed] for run in runs if run.shares is not None],
        "base rates": [np.tile(counts / counts.sum(), (len(edited), 1))],
    }
    rows = []
    for name, shares in candidates.items():
        measures = [attribute_measures(share, edited) for share in shares]
        rows.append(
            {"predictor": name}
            | {key: float(np.mean([m[key] for m in measures])) for key in measures[0]}
        )
    return [Table("Which attribute changes", rows, "Among the test windows' changed entities.")]


def _training_curves(models: list[TrainedModel]) -> dict[str, list[Curve]]:
    drawn = defaultdict(list)
    for model in models:
        for measure, values in model.metrics.training.items():
            drawn[measure].append(
                Curve(f"{model.kind} model", [*range(1, len(values) + 1)], values)
            )
    return dict(drawn)
