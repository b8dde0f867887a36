"""Work that goes on through any outage."""

import logging
import threading
from abc import ABC, abstractmethod

from kbgraph.errors import KbgraphError
from kbgraph.refresh.source import SourceOptions
from kbgraph.sources.retries import Busy
from kbgraph.workspace import Workspace

FIRST_WAIT, LONGEST_WAIT = 1.0, 60.0
_LONGEST_ASKED = 3600.0  # of what a Retry-After may ask for

log = logging.getLogger(__name__)


class Follower(ABC):
    def __init__(self, name: str, stop: threading.Event) -> None:
        self.name, self.stop = name, stop
        self._failure: str | None = None
        self._wait = FIRST_WAIT

    @abstractmethod
    def step(self) -> None:
        """Wait for a little work, and do it. If that raises, the next step takes it up again."""

    def close(self) -> None:  # noqa: B027
        """Once it has stopped."""

    def run(self) -> None:
        try:
            while not self.stop.is_set():
                try:
                    self.step()
                except (KbgraphError, OSError) as error:
                    self.stop.wait(self._failed(error))
                else:
                    self.recovered()
        finally:
            self.close()

    def recovered(self) -> None:
        if self._failure and not self.stop.is_set():
            log.info("%s: working again.", self.name)
        self._failure, self._wait = None, FIRST_WAIT

    def _failed(self, error: Exception) -> float:
        """Say so once for each kind of failure, and give the time to wait."""
        cause, kind = error.__cause__, type(error).__name__
        if kind != self._failure and not self.stop.is_set():
            text = f"it is busy ({cause})" if isinstance(cause, Busy) else str(error).rstrip(".")
            log.warning("%s: %s. Trying again until it works.", self.name, text)
        wait, self._wait, self._failure = self._wait, min(2 * self._wait, LONGEST_WAIT), kind
        return max(wait, min(cause.seconds, _LONGEST_ASKED)) if isinstance(cause, Busy) else wait


class SourceFollower(Follower):
    """Follows the source that `given` names. `every` is the seconds between two looks."""

    def __init__(
        self, workspace: Workspace, given: SourceOptions, every: float, stop: threading.Event
    ) -> None:
        super().__init__(given.name or "", stop)
        self._workspace, self._given, self._every = workspace, given, every
        self._set_up()

    @abstractmethod
    def _set_up(self) -> None:
        """Make its own state."""
