"""Write predictions and priorities to the graph, redoing only what has changed."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from kbgraph import predict
from kbgraph.model_files import read_model_file
from kbgraph.phrases import counted
from kbgraph.predict.kept import KeptModels, model_path
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.threshold import even_odds, threshold_for
from kbgraph.progress import task
from kbgraph.refresh.choose import counted_rates, read_standing
from kbgraph.refresh.schedule import priority, stale_chance
from kbgraph.settings import Settings
from kbgraph.store.database import Database
from kbgraph.store.learned.models import ModelRecord, write_threshold
from kbgraph.store.learned.scores import Column, read_scores, write_predictions, write_priorities
from kbgraph.store.read.timeline import read_timelines

log = logging.getLogger(__name__)

# A stored priority or demand that is this near to the new one is left alone.
_TOLERANCE = 0.01


class Predictions(NamedTuple):
    rate: Column
    attribute: Column  # the likeliest to change, or None


def score(
    db: Database, settings: Settings, folder: Path, runtime: Runtime, now: datetime
) -> list[dict[str, Any]]:
    """A row for every tracked entity, by priority. Ranks after the first only predict."""
    current = KeptModels(db, folder, settings.predict.model).serving()
    ranks, days = runtime.ranks, settings.predict.window_days
    if not ranks.leads:
        if current:
            _predict(db, ranks.join([]), current, folder, runtime)
        return []

    inputs = read_standing(db, settings, now, guess_anew=True)
    assert inputs
    ids, demand, before = (
        np.array(inputs.ids, object),
        inputs.candidates.demand,
        inputs.stored.state,
    )
    stored = read_scores(
        db, inputs.ids, xxhash.xxh32_intdigest(f"{current and current.id} {days}".encode())
    )
    stale = stored.stamp != stored.scored_stamp
    if current:
        new = _predict(db, ranks.join(ids[stale].tolist()), current, folder, runtime)
    else:
        log.info("No model is trained yet, so these scores come from counted change rates.")
        rates = counted_rates(before)[stale]
        new = Predictions(rates, np.full(len(rates), None))

    rate = inputs.candidates.rate.copy()
    rate[stale] = new.rate
    threshold = threshold_for(current, rate, days) if current else even_odds(days)
    probability, flagged = stale_chance(rate, days), rate >= threshold
    order = priority(demand, rate, inputs.candidates.age)
    same = _near(order, stored.priority) & _near(demand, before.expected_demand)
    moved = ~stale & ~(same & (flagged == stored.flagged))
    standing = {"ids": ids, "demand": demand, "priority": order, "flagged": flagged}
    predicted = {"rate": rate, "probability": probability, "stamp": stored.stamp}
    if current and threshold != current.threshold:
        write_threshold(db, current.id, threshold)
        if current.threshold is not None:
            count = f"{(rate >= current.threshold).sum():,}"
            log.info("Reset the threshold: it flagged %s, far from what validation chose.", count)
    write_predictions(db, now, attribute=new.attribute, **_take(standing | predicted, stale))
    write_priorities(db, now, **_take(standing, moved))
    log.info(
        "Predicted %s anew, of %s; %s flagged.",
        counted(stale.sum(), "entity"),
        *(f"{n:,}" for n in (len(ids), flagged.sum())),
    )

    order = np.where(stale | moved, order, stored.priority)
    columns = {
        "id": ids,
        "label": stored.labels,
        "update_probability": probability,
        "predicted_update": flagged,
        "priority": order,
    }
    ranked = _take(columns, np.lexsort((-probability, -order))).values()
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*(c.tolist() for c in ranked), strict=True)
    ]


def _predict(
    db: Database, ids: list[str], current: ModelRecord, folder: Path, runtime: Runtime
) -> Predictions:
    if not ids:
        read_model_file(model_path(folder, current.id))  # refused if damaged
        return Predictions(np.zeros(0), np.zeros(0, object))
    model = predict.files.load_model(model_path(folder, current.id), runtime)
    shard = runtime.ranks.shard(ids)
    rates, attributes = [np.zeros(0, np.float32)], []
    with task("Scoring", total=len(shard)) as advance:
        for timeline in read_timelines(db, shard):
            forecast = model.predictor.predict(timeline, timeline.latest, runtime)
            rates.append(forecast.rate)
            attributes += forecast.likeliest()
            advance(len(timeline.ids))
    rate = runtime.ranks.concatenate(np.concatenate(rates))
    return Predictions(rate, np.array(runtime.ranks.join(attributes), object))


def _near(new: Column, stored: Column) -> Column:
    return np.isclose(new, stored, rtol=_TOLERANCE, atol=0)


def _take(columns: dict[str, Column], rows: Column) -> dict[str, Column]:
    return {name: column[rows] for name, column in columns.items()}
