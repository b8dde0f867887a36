"""Put another graph's files in place of the stopped server's, so that a kill cannot mix the two."""

import shutil
from pathlib import Path

GRAPH = ("data/databases/neo4j", "data/transactions/neo4j")
IMPORTING = "importing-"  # begins the name of a folder in which a graph is being built
_INCOMING = "incoming"

LogStamp = list[tuple[str, int, int]]


def log_stamp(folder: Path) -> LogStamp:
    """It changes with every commit that writes."""
    logs = sorted((folder / GRAPH[1]).glob("neostore.transaction.db.*"))
    return [(log.name, log.stat().st_size, log.stat().st_mtime_ns) for log in logs]


def sweep(folder: Path) -> None:
    """Delete what a killed import has left. The caller holds the lease."""
    for left in folder.glob(f"{IMPORTING}*"):
        shutil.rmtree(left, ignore_errors=True)


def swap_in(folder: Path, new: Path) -> None:
    """The rename decides it. If a kill follows, whoever locks the server next does the rest."""
    (new / "data").rename(folder / _INCOMING)
    finish_swap(folder)


def finish_swap(folder: Path) -> None:
    if not (incoming := folder / _INCOMING).exists():
        return
    for part in GRAPH:
        if (new := incoming / part.removeprefix("data/")).exists():
            shutil.rmtree(folder / part, ignore_errors=True)
            new.rename(folder / part)
    shutil.rmtree(incoming)
