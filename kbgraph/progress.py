"""Progress bars for long work: on stderr, and only from the main thread to a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUICK = 0.5  # seconds. A file that is read within them gets no bar


@contextmanager
def task(
    description: str, total: float | None = None, *, in_bytes: bool = False
) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left, and yield the function that advances it."""
    if not sys.stderr.isatty() or threading.current_thread() is not threading.main_thread():
        yield lambda steps: None
        return

    from rich.markup import escape

    bars = _bars()
    bar = bars.add_task(escape(description), total=total, in_bytes=in_bytes)
    bars.start()
    try:
        yield lambda steps: bars.advance(bar, steps)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()
            _bars.cache_clear()


@contextmanager
def reading(name: str, size: int) -> Iterator[Callable[[int], None]]:
    """Yield the function that says how many of a file's bytes have been read."""
    due, shown = time.monotonic() + QUICK, 0
    advance: Callable[[float], None] | None = None

    def show(position: int) -> None:
        nonlocal advance, shown
        if not advance and time.monotonic() >= due:
            advance = stack.enter_context(task(f"Reading {name}", size, in_bytes=True))
        if advance and position > shown:
            advance(position - shown)
            shown = position

    with ExitStack() as stack:
        yield show


@cache
def _bars() -> "Progress":
    """One display for all the tasks that are open, since two would write over each other."""
    from rich.console import Console
    from rich.progress import DownloadColumn, MofNCompleteColumn, Progress, Task
    from rich.text import Text

    class Amount(MofNCompleteColumn):
        def render(self, task: Task) -> Text:
            if task.total is None:
                return Text()
            in_bytes = task.fields["in_bytes"]
            return DownloadColumn().render(task) if in_bytes else super().render(task)

    columns = (*Progress.get_default_columns(), Amount())
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
