"""The commands that the report advises. Each is one that would work on the graph as it is."""

import shlex
from collections.abc import Iterator

from kbgraph.evaluate.next_sync import next_source
from kbgraph.predict.kept import is_intact, model_path
from kbgraph.predict.windows import FEWEST_TO_TRAIN
from kbgraph.pytorch import has_pytorch
from kbgraph.store.history import count_labels
from kbgraph.store.learned.models import ModelRecord
from kbgraph.store.read.overview import Evidence
from kbgraph.workspace import Row, Workspace


def next_steps(
    workspace: Workspace, status: Row, evidence: Evidence, model: ModelRecord | None
) -> dict[str, str]:
    steps = _steps(workspace, status, evidence, model)
    return {f"kbgraph {command}": reason for command, reason in steps}


def _steps(
    workspace: Workspace, status: Row, evidence: Evidence, model: ModelRecord | None
) -> Iterator[tuple[str, str]]:
    if not status["tracked"]:
        yield "load FILE", "Load a table, an RDF file, a dump, or a folder of dated snapshots."
        yield "demo", "Or see the whole cycle on a small made-up example."
        return
    if not evidence.has_log:
        yield "seeds LOG", "Read a query log, so that what people ask about is refreshed first."
    if not status["topics"]:
        yield "topics", "Group the entities by their texts, to refresh the topics in demand."
    if model is None:
        yield _toward_a_model(workspace, "No model predicts changes yet.")
    elif not is_intact(model_path(workspace.models, model.id)):
        yield _toward_a_model(workspace, "The model's file is missing or damaged.")
    elif model.threshold is None or not evidence.scored:
        yield "score", "Apply the model. Until then a sync does not use it."


def _toward_a_model(workspace: Workspace, why: str) -> tuple[str, str]:
    days = count_labels(workspace.db)
    changed = sum(day["changed"] for day in days)
    unchanged = sum(day["checked"] for day in days) - changed
    if min(changed, unchanged) >= FEWEST_TO_TRAIN:
        where = "" if has_pytorch() else " Training needs the complete install, with PyTorch."
        return "train", f"{why} There is history enough to learn from.{where}"
    need = (
        f"A model needs {FEWEST_TO_TRAIN} checks that found a change and {FEWEST_TO_TRAIN} that "
        f"found none; so far there are {changed:,} and {unchanged:,}."
    )
    source = next_source(workspace)
    if source is None:
        return "load FILE", f"Load a later version of the data. {need}"
    name = f" --name {shlex.quote(source.name)}" * source.must_be_named
    return f"sync{name}", f"Check again, once the source has moved on. {need}"
