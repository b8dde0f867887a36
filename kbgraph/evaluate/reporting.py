"""The report on the user's own graph."""

from pathlib import Path

from kbgraph.evaluate.overview import describe_graph
from kbgraph.evaluate.report import write_report
from kbgraph.graph.times import When
from kbgraph.topics.embedding import Embedder
from kbgraph.workspace import Workspace


def report(
    workspace: Workspace, file: Path | str = "report.html", *, as_of: When | None = None
) -> Path:
    now, path = workspace.now(as_of), Path(file).resolve()
    embedder = Embedder(workspace.settings.topics, workspace.cache)
    write_report(describe_graph(workspace.db, workspace.settings, embedder, now), path)
    return path
