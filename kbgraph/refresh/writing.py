"""What every run that edits entities writes through."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime

from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import DAY
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.labels import LabelResolver
from kbgraph.store.derived.deriver import Deriver
from kbgraph.store.write.batches import RunContext
from kbgraph.store.write.writer import Writer
from kbgraph.topics.vectors import keep_current
from kbgraph.workspace import Workspace


class RunWriter:
    def __init__(
        self,
        workspace: Workspace,
        run: int,
        spec: SourceSpec,
        at: datetime,
        labels: Mapping[str, str] = {},
        level: int | None = None,
        deadline: float | None = None,
    ) -> None:
        window = int(workspace.settings.predict.window_days * DAY)
        # A wiki can name what it mentions, also where a dump of it comes first.
        ask_names = bool(spec.url) or (spec.id_space is not None and not spec.wikis)
        self._deriver = Deriver(workspace.db, workspace.settings, ask_names=ask_names)
        self.labels = LabelResolver(workspace.db, labels, self._deriver)
        context = RunContext(
            run,
            spec.name,
            at,
            window,
            self.labels.property_names,
            self._deriver.vocabulary,
            ask_names,
            level,
        )
        self._workspace = workspace
        self._writer = Writer(workspace.db, workspace.lease, context, deadline)

    @property
    def overtaken(self) -> set[str]:
        return self._writer.overtaken

    def write(
        self,
        writes: Iterable[EntityWrite],
        datatypes: Mapping[str, str] = {},
        advance: Callable[[int], None] = lambda _: None,
    ) -> None:
        writes = self.labels.ahead_of(writes, datatypes)
        self._writer.write(writes, advance, self._deriver.write_mentions)

    def finish(self) -> None:
        """Bring the derived graph in line with the names that have come, and the vectors too."""
        self._deriver.settle(self._workspace.lease)
        keep_current(self._workspace)

    def record_checks(self, ids: Sequence[str], at: int) -> None:
        self._writer.record_checks(ids, at)
