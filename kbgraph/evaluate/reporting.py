"""The report on the user's own graph."""

from pathlib import Path

from kbgraph.evaluate.overview import describe_graph
from kbgraph.evaluate.report import write_report
from kbgraph.graph.times import When
from kbgraph.workspace import Workspace


def report(
    workspace: Workspace, file: Path | str = "report.html", *, as_of: When | None = None
) -> Path:
    path = Path(file).resolve()
    write_report(describe_graph(workspace, as_of), path)
    return path
