"""The report on the user's own graph."""

from pathlib import Path

from kbgraph.api.base import Base
from kbgraph.graph.times import When


class Reporting(Base):
    def report(self, file: Path | str = "report.html", *, as_of: When | None = None) -> Path:
        """Write one HTML page on freshness, the model, topics and changes, and give its path."""
        from kbgraph.evaluate.overview import describe_graph
        from kbgraph.evaluate.report import write_report

        now, path = self._now(as_of), Path(file).resolve()
        embedder = self._embedder()
        write_report(describe_graph(self.db, self.settings, embedder, now), path)
        return path
