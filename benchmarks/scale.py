"""The whole cycle, every command and every saved query, on synthetic graphs of several sizes.

    python -m benchmarks.scale [ENTITIES ...]

Commands run as users run them, each in a process of its own.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count

from benchmarks.harness import MemoryWatch
from kbgraph import KnowledgeBase
from kbgraph.settings import Settings
from kbgraph.store.read.queries import saved_queries
from kbgraph.synthetic import FIRST_DAY, WINDOW, write_example

SIZES = (1000, 1_000_000)
STATEMENTS, SNAPSHOTS, RECHECKED, SYNCED = 20, 5, 20_000, 1000
TODAY = str(FIRST_DAY + WINDOW * SNAPSHOTS)
REPEATS = 3

BARE = """
import sys, neo4j
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", open(sys.argv[2]).read())) as driver:
    print(driver.execute_query("RETURN 1", database_="neo4j").records)
"""


class Table:
    """Seconds by row and size, printed as they come and again at the end."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[int, str]] = {}
        self.size = 0

    def add(self, name: str, cell: str) -> None:
        self.rows.setdefault(name, {})[self.size] = cell
        print(f"{self.size:>9,}  {name:45}{cell}", file=sys.stderr, flush=True)

    def process(self, name: str, *arguments: object, repeats: int = 1) -> None:
        runs = [_run([sys.executable, *map(str, arguments)]) for _ in range(repeats)]
        seconds, peak = statistics.median(s for s, _ in runs), max(mb for _, mb in runs)
        self.add(name, f"{seconds:.2f} s, {peak:,.0f} MB")

    def call(self, name: str, work: Callable[[], object]) -> None:
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
        self.add(name, f"{1000 * statistics.median(seconds):,.0f} ms")

    def print(self, sizes: list[int]) -> None:
        print("| |", " | ".join(f"{size:,}" for size in sizes), "|\n|---|" + "--:|" * len(sizes))
        for name, cells in self.rows.items():
            print(f"| {name} |", " | ".join(cells.get(size, "") for size in sizes), "|")


def _run(command: list[str]) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        with MemoryWatch(process.pid) as memory:
            process.wait()
            seconds = time.perf_counter() - start
        errors.seek(0)
        assert process.returncode == 0, errors.read().decode()
    return seconds, memory.peak_mb


def measure(kb: KnowledgeBase, table: Table) -> None:
    example = write_example(
        kb.home / "example", table.size, STATEMENTS, SNAPSHOTS, rechecked=RECHECKED
    )
    first, *history, last = example.snapshots
    today = "--as-of", TODAY

    def command(name: str, *arguments: object, repeats: int = 1) -> None:
        table.process(name, "-m", "kbgraph", "--home", kb.home, *arguments, repeats=repeats)

    # Not from this process: with another program connected, a load does not use the importer.
    command("db start, the first time", "db", "start")
    command("load", "load", first, "--names", example.folder / "names.csv")
    command("load, 3 later snapshots", "load", *history)
    command("seeds", "seeds", example.log, *today)
    command("label", "label")
    command("topics", "topics")
    command("train", "train")
    command("score", "score", *today, "--format", "csv")
    command("sync of 1,000", "sync", "--source", last, "--budget", SYNCED, *today, repeats=3)
    command("topics again", "topics")
    command("score again", "score", *today, "--format", "csv")

    uri, password = kb.server.start().uri, kb.server.password_file
    table.process(
        "importing Typer and its Rich help", "-c", "import typer.rich_utils", repeats=REPEATS
    )
    command("--help", "--help", repeats=REPEATS)
    table.process("a bare script with one query", "-c", BARE, uri, password, repeats=REPEATS)
    for arguments in (["status"], ["show", "Q77"], ["query", "RETURN 1"], ["history", "Q77"]):
        command(arguments[0], *arguments, repeats=REPEATS)
    command("explain", "explain", "Q77", repeats=REPEATS)
    command("describe", "describe", "Q77", repeats=REPEATS)
    command("ask", "ask", "What is the website of Q77?", repeats=REPEATS)
    for name in ("schema", "sets", "models"):
        command(name, name, repeats=REPEATS)
    command("changes", "changes")
    command("link", "link", example.log, "--format", "csv")
    whole = last if table.size <= RECHECKED else first  # it refuses a file of a small part
    command("verify of 1,000", "verify", "--source", whole, "--sample", SYNCED, "--repair", *today)
    command("undo", "undo")
    command("pin", "pin", "Q77", "website", "https://pinned.example")
    command("unpin", "unpin", "Q77", "website")
    command("suppress", "suppress", "Q77", "website")
    command("untrack", "untrack", "Q78")
    command("prune", "prune", "--older-than", "100y")
    command("report", "report", "--output", kb.home / "report.html")
    command("export", "export")

    table.call("API: status", kb.status)
    table.call("API: show", lambda: kb.show("Q77"))
    table.call("API: history", lambda: kb.history("Q77"))
    days = count(1)
    table.call(
        "API: sync of 1,000", lambda: kb.sync(last, budget=SYNCED, as_of=f"2026-01-{next(days):02}")
    )
    for name, query in saved_queries().items():
        given = query.examples | ({"id": "Q77"} if "id" in query.examples else {})
        table.call(f"query {name}", lambda name=name, given=given: kb.query(name, given))
    kb.close()  # a backup stops the server

    command("reason train, for at most half a minute", "reason", "train", "--minutes", 0.5)
    command("reason ask", "reason", "ask", "Q77", "see also")
    command("reason suggest", "reason", "suggest")
    command("db backup", "db", "backup", kb.home / "backup.zip")
    command("embed", "embed")


def main(sizes: list[int]) -> None:
    os.environ.pop("KBGRAPH_NEO4J_URI", None)
    table = Table()
    for size in sizes:
        table.size = size
        with KnowledgeBase(settings=Settings()).scratch() as kb:
            measure(kb, table)
    table.print(sizes)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(SIZES))
