"""Why an entity ranks where it does: its place, demand, chance of change, and the causes."""

from dataclasses import replace
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.graph.times import DAY, from_seconds
from kbgraph.phrases import counted
from kbgraph.predict.baselines import PastRate
from kbgraph.predict.default.wording import describe_history
from kbgraph.predict.files import load_model
from kbgraph.predict.kept import KeptModels, model_path
from kbgraph.predict.reasons import Reason, reasons
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.threshold import even_odds
from kbgraph.refresh.schedule import stale_chance
from kbgraph.store.database import Database
from kbgraph.store.learned.scores import RefetchRank, read_place
from kbgraph.store.read.timeline import read_labels, read_timeline, spread_ids

# What is usual is the mean of this many entities.
_OTHERS = 200


def explain(db: Database, entity_id: str, folder: Path, runtime: Runtime) -> list[Reason]:
    place = read_place(db, entity_id)
    if place is None:
        raise InputError(f"{entity_id} is not tracked, so it has no rank. See `kbgraph show`.")
    timeline = read_timeline(db, [entity_id])
    timeline = replace(timeline, names=timeline.names | read_labels(db, timeline.values))
    days, checked = runtime.settings.window_days, int(timeline.checks.at[-1])

    if current := KeptModels(db, folder, runtime.settings.model).serving():
        model = load_model(model_path(folder, current.id), runtime)
        rate = model.predictor.predict(timeline, timeline.latest, runtime).rate[0]
        by, threshold = model.metrics.chosen, current.threshold
        others = read_timeline(db, spread_ids(db, _OTHERS))
        causes = reasons(model.predictor, timeline, others, runtime)
    else:
        rate = PastRate().predict(timeline, timeline.latest, runtime).rate[0]
        by, threshold = "its counted change rate, as no model is trained", even_odds(days)
        causes = [Reason("history", None, f"So far, {describe_history(timeline)}.")]
    chance = (
        f"Its chance of a change within {counted(days, 'day')} of its last check "
        f"({from_seconds(checked):%Y-%m-%d}) is {stale_chance(rate, days):.1%}."
    )
    if threshold is not None:
        chance += f" Entities are flagged from {stale_chance(threshold, days):.1%}."
    return [
        *_standing(place, checked),
        Reason("chance", None, f"{chance} Predictor: {by}."),
        *causes,
    ]


def _standing(place: RefetchRank, checked: int) -> list[Reason]:
    if place.scored_at is None:
        return [Reason("rank", None, "It has no rank yet. Run `kbgraph score`.")]
    rank = (
        f"It ranks {place.ahead + 1:,} of {place.tracked:,}. Its priority, {place.priority:.3g}, "
        "grows with its demand and with the chance that it has gone stale."
    )
    age = counted(round(max(place.scored_at - checked, 0) / DAY), "day")
    demand = f"Its expected demand is {place.demand:.3g}. When scored, its copy was {age} old."
    return [Reason("rank", None, rank), Reason("demand", None, demand)]
