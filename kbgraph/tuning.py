"""Interpreter settings for a quick start, and for work on millions of small values.

They hold for the whole process, so they are changed only where the process is kbgraph's own.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_ours = ContextVar("is_ours", default=False)


@contextmanager
def own_process() -> Iterator[None]:
    """Let `bulk_work` in this thread tune the interpreter."""
    token = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(token)


@contextmanager
def without_pandas() -> Iterator[None]:
    """Neo4j's driver and pyarrow each import pandas if they can, which is a third of a start."""
    if not _is_ours.get() or "pandas" in sys.modules:
        yield
        return
    sys.meta_path.insert(0, _NoPandas)
    try:
        yield
        import pyarrow

        pyarrow.array([])  # it looks for pandas once, at its first array
    finally:
        sys.meta_path.remove(_NoPandas)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def bulk_work() -> Iterator[None]:
    if not _is_ours.get():
        yield
        return
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    # Python hands the GIL over every 5 ms, and the server would idle that long on each message.
    sys.setswitchinterval(0.0001)
    # Rows form no cycles, and looking for some takes a tenth of the time.
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
