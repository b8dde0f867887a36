"""Interpreter settings for work on millions of small values beside a busy server."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def bulk_work() -> Iterator[None]:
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
