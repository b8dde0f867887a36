"""Fill the report from the user's own graph. Nothing is written to it."""

from collections import Counter
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from kbgraph.demand.expected import expected_demand
from kbgraph.demand.guess import decay, number_topics
from kbgraph.evaluate.contents import Curve, Report, Table, TopicShares
from kbgraph.evaluate.topic_map import MAP_SIZE, map_points
from kbgraph.graph.times import DAY, from_seconds, seconds
from kbgraph.refresh.rows import change_rows
from kbgraph.refresh.schedule import Candidates, counted_rate, divergence, schedule, stale_chance
from kbgraph.settings import Settings
from kbgraph.settings.sync import DEFAULT_BUDGET
from kbgraph.store.database import Database
from kbgraph.store.history import read_history
from kbgraph.store.learned.topics import read_some
from kbgraph.store.names import read_properties
from kbgraph.store.read import overview
from kbgraph.store.read.lookup import read_status
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.texts import text_of
from kbgraph.topics.update import read_fit

_BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
_ATTRIBUTES = 15
_EDITS = 30
_ADVICE = {
    "topics": "It has no topics yet: run kbgraph topics.",
    "models": "It has no model yet: run kbgraph train.",
}


def describe_graph(db: Database, settings: Settings, embedder: Embedder, now: datetime) -> Report:
    status = read_status(db, seconds(now))
    advice = (advice for key, advice in _ADVICE.items() if not status[key])
    report = Report(
        title="kbgraph report",
        summary=" ".join([f"The graph on {now:%Y-%m-%d}.", *advice]),
        headlines={key.capitalize(): status[key] for key in ("tracked", "statements", "changes")},
        volatile=overview.count_changes(db, _ATTRIBUTES),
        edits=_latest_edits(db),
    )
    report = _with_model(report, db)
    report = _with_topics(report, db, embedder, settings.topics.language)
    return _with_freshness(report, db, settings, now) if status["tracked"] else report


def _latest_edits(db: Database) -> list[dict[str, Any]]:
    labels = overview.last_changed(db, _EDITS)
    names = {key: found.label for key, found in read_properties(db).items()}
    history = read_history(db, list(labels))
    entries = [(entity_id, entry) for entity_id in labels for entry in history[entity_id][::-1]]
    entries.sort(key=lambda pair: (-pair[1].at, -pair[1].run))
    rows = (
        {"at": from_seconds(entry.at), "entity": entity_id, "label": labels[entity_id]}
        | row
        | {"attribute": names.get(row["attribute"], row["attribute"])}
        for entity_id, entry in entries
        for row in change_rows(entry.change)
    )
    return list(islice(rows, _EDITS))


def _with_model(report: Report, db: Database) -> Report:
    validated = overview.read_validation(db)
    if validated is None:
        return report
    # As plain JSON: the struct that wrote it would bring PyTorch with it.
    metrics = msgspec.json.decode(validated.metrics)
    rows = [{"predictor": name, **measures} for name, measures in metrics["predictors"].items()]
    split = "later windows" if metrics["forward"] else "held-out entities"
    lines = {
        kind: [Curve(name, *line) for name, line in by_name.items()]
        for kind, by_name in metrics["curves"].items()
    }
    return replace(
        report,
        headlines={
            **report.headlines,
            "Predicted updates": validated.flagged,
            "Validation AUC": rows[0]["auc"],
        },
        tables=[Table("Validation", rows, f"On {split}. In use: {metrics['chosen']}.")],
        training={
            measure: [Curve(rows[0]["predictor"], range(1, len(values) + 1), values)]
            for measure, values in metrics["training"].items()
        },
        **lines,
    )


def _with_topics(report: Report, db: Database, embedder: Embedder, language: str) -> Report:
    fit = read_fit(db)
    if not fit or not fit.elbow:
        return report
    topics = overview.sample_topics(db, MAP_SIZE)
    entities = read_some(db, list(topics))
    vectors = embedder.embed([text_of(entity, language) for entity in entities])
    labels = [entity.label or entity.id for entity in entities]
    return replace(
        report,
        elbow=Curve("SSE", fit.elbow.ks, fit.elbow.sse),
        chosen_k=fit.k or fit.elbow.k,
        topic_map=map_points(labels, list(topics.values()), vectors),
    )


def _with_freshness(report: Report, db: Database, settings: Settings, now: datetime) -> Report:
    ids, demand = expected_demand(db, settings, now)
    state, titles = overview.read_freshness(db, ids)
    # Just after a sync nothing is stale, whatever the budget, so look at least a window ahead.
    last_check = state.checked_at.max()
    then = max(seconds(now), last_check + settings.predict.window_days * DAY)
    counted = counted_rate(state.changes, state.checks, state.watched_seconds / DAY)
    candidates = Candidates(
        demand=demand,
        rate=np.where(np.isnan(state.change_rate), counted, state.change_rate),
        age=(then - state.checked_at) / DAY,
        checks=state.checks.astype(np.int64),
        topic=number_topics(titles),
    )
    days = (seconds(now) - state.demand_at) / DAY
    asked = np.nan_to_num(state.demand * decay(days, settings.demand.half_life_days))
    wanted = asked if asked.any() else demand

    def shares(name: str, chosen: np.ndarray) -> TopicShares:
        counts = Counter(title for row in chosen if (title := titles[row]))
        return TopicShares(name, counts, divergence(candidates.topic, wanted, chosen))

    by_topic = np.bincount(candidates.topic + 1, wanted)[1:].tolist()
    budget = min(settings.sync.budget or DEFAULT_BUDGET, len(ids))
    topic_shares = [
        TopicShares(
            "Demand" if asked.any() else "Demand, guessed",
            dict(zip(sorted(filter(None, set(titles))), by_topic, strict=True)),
        ),
        shares("Last refreshed", np.flatnonzero(state.checked_at == last_check)),
        shares(f"The next {budget:,}", schedule(candidates, budget, settings.schedule)),
    ]
    return replace(
        report,
        staleness=_staleness(candidates, settings),
        staleness_note=f"For one sync on {from_seconds(then):%Y-%m-%d}, estimated from change "
        "rates and demand. kbgraph looks further ahead: it passes over what is soon stale again.",
        topic_shares=topic_shares if by_topic else [],
    )


def _staleness(candidates: Candidates, settings: Settings) -> list[Curve]:
    """The share of questions left with a stale answer, after each way of spending each budget."""
    chance = stale_chance(candidates.rate, candidates.age)
    stale = chance * candidates.demand / candidates.demand.sum()
    sizes = sorted({0, *(round(share * len(stale)) for share in _BUDGETS)})
    # Shuffled, since after a load all ages tie, and the order of ids tends to follow fame.
    shuffled = np.random.default_rng(0).permutation(len(stale))
    oldest = shuffled[np.argsort(-candidates.age[shuffled], kind="stable")]
    likeliest = np.argsort(-chance)
    choices = {
        "kbgraph": [schedule(candidates, size, settings.schedule) for size in sizes],
        "likeliest to change": [likeliest[:size] for size in sizes],
        "oldest first": [oldest[:size] for size in sizes],
    }
    shares = [size / len(stale) for size in sizes]
    return [
        Curve(name, shares, [stale.sum() - stale[rows].sum() for rows in chosen])
        for name, chosen in choices.items()
    ]
