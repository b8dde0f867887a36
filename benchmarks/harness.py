"""What every stage's benchmark shares: a server of its own, real data, and one way to measure."""

import gc
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from kbgraph import KnowledgeBase
from tests.helpers import empty


@dataclass
class Timing:
    seconds: list[float]
    peak_mb: float  # resident memory gained during the work
    value: Any  # what the last repeat returned

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        return (max(self.seconds) - min(self.seconds)) / self.median


@dataclass
class Result:
    stage: str
    target: float
    ours: Timing
    peers: dict[str, Timing]
    notes: list[str] = field(default_factory=list)

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=lambda name: self.peers[name].median)

    @property
    def ratio(self) -> float:
        return self.peers[self.best_peer].median / self.ours.median


@dataclass
class Bench:
    kb: KnowledgeBase
    snapshots: list[Path]  # of one history, oldest first
    data: Path | None  # KBGRAPH_DATA; without it the history is synthetic
    folder: Path
    repeats: int = 3
    _holding: str = ""

    def emptied(self) -> KnowledgeBase:
        empty(self.kb)
        self._holding = ""
        return self.kb

    def with_history(self) -> KnowledgeBase:
        """The knowledge base holding every snapshot. It is loaded once for stages that follow."""
        if self._holding != "history":
            self.emptied().load(self.snapshots[0].parent)
            self._holding = "history"
        return self.kb

    def time(
        self,
        work: Callable[[], Any],
        setup: Callable[[], Any] = lambda: None,
        repeats: int | None = None,
    ) -> Timing:
        seconds, peak = [], 0.0
        for _ in range(repeats or self.repeats):
            setup()
            gc.collect()
            with MemoryWatch() as memory:
                start = time.perf_counter()
                value = work()
                seconds.append(time.perf_counter() - start)
            peak = max(peak, memory.peak_mb - memory.start_mb)
        return Timing(seconds, peak, value)

    def race(
        self,
        works: dict[str, Callable[[], Any]],
        setup: Callable[[], Any],
        check: Callable[[], Any],
    ) -> dict[str, Timing]:
        """Time each after a run that warms it up."""
        timings: dict[str, Timing] = {}
        for name, work in works.items():
            setup()
            work()
            timings[name] = self.time(work, setup)
            check()
        return timings


class MemoryWatch:
    """Samples the resident memory of this process, or of another with its Python children."""

    def __init__(self, pid: int | None = None) -> None:
        self._process, self._done = psutil.Process(pid), threading.Event()
        self._is_other = pid is not None

    def __enter__(self) -> "MemoryWatch":
        self.start_mb = self.peak_mb = self._resident_mb()
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._done.wait(0.1 if self._is_other else 0.02):
            self.peak_mb = max(self.peak_mb, self._resident_mb())

    def _resident_mb(self) -> float:
        try:
            children = self._process.children() if self._is_other else []
            family = [self._process, *(each for each in children if "python" in each.name())]
            return sum(each.memory_info().rss for each in family) / 2**20
        except psutil.NoSuchProcess:
            return 0
