"""Export a table's graph and one of Wikibase JSON, in both formats, against release 0.1.0."""

import filecmp
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Result
from benchmarks.released import NAME, released
from kbgraph import KnowledgeBase

_OLD_EXPORT = "[kb.export(f := open(path, 'w', encoding='utf-8', newline=''), form), f.close()]"


def export(kb: KnowledgeBase, path: Path, form: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        kb.export(file, form)


def inputs(bench: Bench) -> Iterator[tuple[str, Path]]:
    """Without real entities, the JSON is the table's own export."""
    yield "a table", bench.snapshots[-1]
    if bench.data:
        yield "Wikibase JSON", bench.data / "entities" / "openrefine-2020-07-19.jsonl.gz"
    else:
        export(bench.kb, path := bench.folder / "synthetic.jsonl", "jsonl")
        yield "synthetic JSON", path


def run(bench: Bench) -> list[Result]:
    results, ours, theirs = [], bench.folder / "ours.out", bench.folder / "theirs.out"
    with released() as old:
        for kind, source in inputs(bench):
            bench.emptied().load(source)
            old("[empty(kb), kb.load(path)]", path=source)
            for form in ("csv", "jsonl"):
                works = {
                    "kbgraph": partial(export, bench.kb, ours, form),
                    NAME: partial(old, _OLD_EXPORT, path=theirs, form=form),
                }
                timings = {name: bench.time(work, repeats=5) for name, work in works.items()}
                assert filecmp.cmp(ours, theirs, shallow=False)
                timing, megabytes = timings.pop("kbgraph"), ours.stat().st_size / 1e6
                note = f"{megabytes:.1f} MB, at {megabytes / timing.median:.1f} MB a second"
                results.append(Result(f"export {kind} as {form}", 2.0, timing, timings, [note]))
    return results
