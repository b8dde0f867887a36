"""Fill the report from the user's own graph. Nothing is written to it."""

from datetime import datetime

import msgspec
from msgspec.structs import replace

from kbgraph.answer.status import status as read_status
from kbgraph.errors import InputError
from kbgraph.evaluate.contents import Curve, Report, Table
from kbgraph.evaluate.latest_changes import latest_changes
from kbgraph.evaluate.next_steps import next_steps
from kbgraph.evaluate.next_sync import with_next_sync
from kbgraph.evaluate.opening import opening, runs_table
from kbgraph.evaluate.topic_map import MAP_SIZE, map_points
from kbgraph.graph.times import When, from_seconds, span_of
from kbgraph.predict.validation import BUDGET
from kbgraph.predict.verdict import verdict
from kbgraph.store.learned.models import ModelRecord, current_model
from kbgraph.store.learned.topics import read_some
from kbgraph.store.read import overview
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.texts import text_of
from kbgraph.topics.update import read_fit
from kbgraph.workspace import Workspace

_ATTRIBUTES = 15


def describe_graph(workspace: Workspace, as_of: When | None) -> Report:
    db, now = workspace.db, workspace.now(as_of)
    evidence, model = overview.read_evidence(db), current_model(db)
    if as_of and evidence.written_at:
        _refuse_the_past(now + span_of(as_of), from_seconds(evidence.written_at))
    status = read_status(workspace, as_of=now)
    report = replace(
        opening(status, evidence, overview.last_sync(db), now, workspace.settings),
        steps=next_steps(workspace, status, evidence, model),
        syncs=[runs_table(status["last_runs"])] if status["last_runs"] else [],
        volatile=overview.count_changes(db, _ATTRIBUTES),
        edits=latest_changes(db, status["changes"]),
    )
    if not status["tracked"]:
        return report
    report = _with_topics(_with_model(report, model) if model else report, workspace)
    return with_next_sync(report, workspace, evidence, status["stale_answers"], now)


def _refuse_the_past(end: datetime, written: datetime) -> None:
    if end <= written:
        raise InputError(
            f"The report is of the graph as it stands, which was last written on "
            f"{written:%Y-%m-%d %H:%M} UTC. Give a later --as-of, or none. "
            "`kbgraph show ENTITY --as-of` looks into the past."
        )


def _with_model(report: Report, model: ModelRecord) -> Report:
    # As plain JSON: the struct that wrote it would bring PyTorch with it.
    metrics = msgspec.json.decode(model.metrics)
    rows = [{"predictor": name, **measures} for name, measures in metrics["predictors"].items()]
    name = rows[0]["predictor"]
    rows[0]["predictor"] += " (in use)"
    note = (
        "AUC is the chance that an entity which changed was ranked above one that did not. "
        f"Changes found: by checking the likeliest {BUDGET:.0%}. For the errors, lower is better. "
        f"The model is made of: {model.chosen}."
    )
    lines = {
        kind: [Curve(name, *line) for name, line in by_name.items()]
        for kind, by_name in metrics["curves"].items()
    }
    return replace(
        report,
        verdict=verdict(model),
        validation=Table("Validation", rows, note),
        training={
            measure: [Curve(name, range(1, len(values) + 1), values)]
            for measure, values in metrics["training"].items()
        },
        **lines,
    )


def _with_topics(report: Report, workspace: Workspace) -> Report:
    db, settings = workspace.db, workspace.settings.topics
    fit = read_fit(db)
    if not fit or not fit.elbow:
        return report
    topics = overview.sample_topics(db, MAP_SIZE)
    entities = read_some(db, list(topics))
    texts = [text_of(entity, settings.language) for entity in entities]
    vectors = Embedder(settings, workspace.cache).embed(texts)
    labels = [entity.label or entity.id for entity in entities]
    return replace(
        report,
        elbow=Curve("SSE", fit.elbow.ks, fit.elbow.sse),
        chosen_k=fit.k or fit.elbow.k,
        topic_map=map_points(labels, list(topics.values()), vectors),
    )
