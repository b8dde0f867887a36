"""Count questions as demand while they are asked, with no lease."""

import logging
import threading
import time
from collections.abc import Iterable

from kbgraph.graph.times import seconds
from kbgraph.store.learned.questions import add_questions, note_question
from kbgraph.workspace import Workspace

# How long a question waits to show in `demand`. It is safe in the graph before it waits at all.
_PATIENCE_SECONDS = 3.0
_BESIDE_A_WRITER = 0.1

log = logging.getLogger(__name__)


def count_question(workspace: Workspace, ids: Iterable[str]) -> None:
    """Add one question to the demand of these entities. Any that the graph lacks is passed over."""
    if ids := sorted(set(ids)):
        writing = note_question(workspace.db, ids, seconds(workspace.stamp()))
        workspace.shared(_Adder).add(_BESIDE_A_WRITER if writing else _PATIENCE_SECONDS)


class _Adder:
    """One thread adds the questions of all, so that it alone waits for a locked entity."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._changed = threading.Condition()
        self._noted = self._added = 0
        self._busy_since: float | None = None

    def add(self, patience: float) -> None:
        with self._changed:
            self._noted = ours = self._noted + 1
            if self._busy_since is None:
                self._busy_since = time.monotonic()
                threading.Thread(target=self._work, name="kbgraph-demand", daemon=True).start()
            # Once the thread is stuck, no further question waits for it.
            left = self._busy_since + patience - time.monotonic()
            self._changed.wait_for(lambda: self._added >= ours, left)

    def _work(self) -> None:
        workspace, busy = self._workspace, True
        while busy:
            noted = self._noted
            try:
                if workspace.is_open:
                    add_questions(workspace.db, workspace.settings.demand.half_life_days)
            except Exception as error:  # whatever it is, the questions are safe in the graph
                log.debug("Questions stay noted until the next one, or the next run: %s", error)
            with self._changed:
                self._added, busy = noted, noted < self._noted
                self._busy_since = time.monotonic() if busy else None
                self._changed.notify_all()
