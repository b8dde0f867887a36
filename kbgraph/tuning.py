"""Interpreter settings for work on millions of small values beside a busy server.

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
