"""A few tabulators side by side, which are handed their batches as files."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from kbgraph.graph.writes import EntityWrite
from kbgraph.store.bulk import tabulator
from kbgraph.store.bulk.numbering import Numbers
from kbgraph.store.bulk.sheets import Unfit
from kbgraph.store.bulk.tabulator import Batch, Properties, Tables
from kbgraph.store.write.batches import RunContext

_MOST_PROCESSES = 4  # the load plans its batches no faster than so many can take them


class TabulatorPool:
    def __init__(self, folder: Path) -> None:
        self._folder, self._size = folder, 0
        self._start()

    def add(self, writes: Sequence[EntityWrite], numbers: Numbers, context: RunContext) -> None:
        self._put(f"{self._size}.writes", (writes, numbers))
        self._send(self._size, context)
        self._size += 1

    def redo(self, contexts: Sequence[RunContext]) -> None:
        """Begin again, with this context for each batch."""
        self.close()
        for sheet in self._folder.glob("*.csv"):
            sheet.unlink()
        self._start()
        for number, context in enumerate(contexts):
            self._send(number, context)

    def writes(self) -> Iterator[EntityWrite]:
        for number in range(self._size):
            packed = (self._folder / f"{number}.writes").read_bytes()
            yield from msgspec.msgpack.decode(packed, type=Batch)[0]

    def finish(self, mentions: dict[str, Properties]) -> list[Tables]:
        self._put("mentions", mentions)
        for process in self._processes:
            _tell(process, tabulator.DONE)
        tables = []
        for name, process in enumerate(self._processes):
            complaint = process.communicate()[1].strip().rpartition("\n")[2]
            if process.returncode:
                raise Unfit(complaint or "a helper process was stopped")
            packed = (self._folder / f"{name}.tables").read_bytes()
            tables.append(msgspec.msgpack.decode(packed, type=Tables))
        return tables

    def close(self) -> None:
        for process in self._processes:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> None:
        # Not `multiprocessing`, which would run the user's script again in each child.
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", tabulator.__name__, self._folder, str(name)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
            for name in range(min(os.cpu_count() or 1, _MOST_PROCESSES))
        ]

    def _send(self, number: int, context: RunContext) -> None:
        self._put(f"{number}.context", context)
        _tell(self._processes[number % len(self._processes)], number)

    def _put(self, name: str, value: object) -> None:
        (self._folder / name).write_bytes(msgspec.msgpack.encode(value))


def _tell(process: "subprocess.Popen[str]", line: object) -> None:
    with suppress(BrokenPipeError):  # `finish` reports why it has ended
        print(line, file=process.stdin, flush=True)
