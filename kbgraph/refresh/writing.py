"""What every run that edits entities writes through."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime

from more_itertools import spy

from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import DAY
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.labels import LabelResolver
from kbgraph.store.bulk import importer as bulk
from kbgraph.store.derived.deriver import Deriver
from kbgraph.store.write.batches import RunContext
from kbgraph.store.write.writer import Writer, batches
from kbgraph.topics.vectors import keep_current
from kbgraph.tuning import bulk_work
from kbgraph.workspace import Workspace

_SAMPLE = 1000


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
        self._context = RunContext(
            run,
            spec.name,
            at,
            window,
            self.labels.property_names,
            self._deriver.vocabulary,
            ask_names,
            level,
        )
        self._workspace, self._deadline = workspace, deadline
        self._writer = Writer(workspace.db, workspace.lease, self._context, deadline)

    @property
    def overtaken(self) -> set[str]:
        return self._writer.overtaken

    def write(
        self,
        writes: Iterable[EntityWrite],
        datatypes: Mapping[str, str] = {},
        advance: Callable[[int], None] = lambda _: None,
        first_load_of: int = 0,
    ) -> None:
        """`first_load_of` is the number of entities, if the source has none yet."""
        writes, workspace = self.labels.ahead_of(writes, datatypes), self._workspace
        # A deadline promises to keep what was written by then, and an import is all or nothing.
        if first_load_of and workspace.is_private and self._deadline is None:
            first, writes = spy(writes, _SAMPLE)
            if bulk.can_import(workspace.server, workspace.db, first, first_load_of):
                return self._import(writes, advance)
        self._writer.write(writes, advance, self._deriver.write_mentions)

    def _import(self, writes: Iterable[EntityWrite], advance: Callable[[int], None]) -> None:
        server, db, lease = self._workspace.server, self._workspace.db, self._workspace.lease
        with bulk.Importer(server, db, lease, self._context) as importer:
            with bulk_work():
                for batch in batches(writes):
                    importer.add(batch)
                    advance(len(batch))
            if not importer.finish(outdated=self._deriver.before_import(lease)):
                self._writer.write(importer.writes())

    def finish(self) -> None:
        """Bring the derived graph in line with the names that have come, and the vectors too."""
        self._deriver.settle(self._workspace.lease)
        keep_current(self._workspace)

    def record_checks(self, ids: Sequence[str], at: int) -> None:
        self._writer.record_checks(ids, at)
