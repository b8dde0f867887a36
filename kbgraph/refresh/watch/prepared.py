"""Write what was fetched before the lease was taken, through the one pipeline and its guard."""

from collections.abc import Mapping, Sequence

from kbgraph.graph import Reading
from kbgraph.graph.sources import SourceSpec
from kbgraph.refresh.feeds.wiki import WikiFeed
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.writing import RunWriter
from kbgraph.sources.wikibase import Name, Wikibase
from kbgraph.workspace import Workspace


class PreparedFeed(WikiFeed):
    def __init__(
        self,
        workspace: Workspace,
        spec: SourceSpec,
        access: Access,
        wiki: Wikibase,
        readings: Sequence[Reading],
        names: Mapping[str, Name],
    ) -> None:
        super().__init__(workspace, spec, access, wiki)
        self.ahead, self._asked = list(readings), {reading.id for reading in readings}
        self.overtaken: set[str] = set()
        self._found = names

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        """Whoever fetched the readings has seen to what went unanswered."""

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:
        names = self.names(writer.labels.vocabulary)
        names.write(writer.labels, self._found, self.named_at)
        self.overtaken, tally.entities["renamed"] = writer.overtaken, names.renamed
