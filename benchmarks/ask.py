"""How often `ask` finds the answer to a real question, and how long it takes on a synthetic graph.

    python -m benchmarks.ask                            the real questions
    python -m benchmarks.ask 100000 1000000 --home DIR  the time, at these numbers of entities

With --home, each graph is kept in a folder under DIR, and is loaded only once.
"""

import argparse
import json
import logging
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from kbgraph import KnowledgeBase
from kbgraph.settings import Settings
from kbgraph.store.read.entities import count_tracked
from kbgraph.synthetic import write_example
from tests.answer.support import db_hits

TARGETS = {3: 0.8, 10: 0.9}  # of the questions, answered within so many rows
TARGET_MS = {100_000: 30, 1_000_000: 60}
WARM_UP, TIMED = 1500, 500  # questions. Java compiles as it goes
HUB_EVERY = 10


@contextmanager
def opened(home: Path) -> Iterator[KnowledgeBase]:
    with KnowledgeBase(home, private=True, settings=Settings()) as kb:
        try:
            yield kb
        finally:
            kb.db_stop()


def answers(kb: KnowledgeBase, data: Path) -> None:
    if not count_tracked(kb.db):
        folder = data / "history" / "notable"
        kb.load(max(folder.glob("2*")), names=folder / "names.csv.gz")
    lines = (data / "queries" / "answers.jsonl").read_text(encoding="utf-8").splitlines()
    for half, start in (("tuning half", 0), ("test half", 1)):
        report(kb, half, list(map(json.loads, lines[start::2])))


def report(kb: KnowledgeBase, title: str, questions: list[dict]) -> None:
    places, named, best = [], [], dict.fromkeys(TARGETS, 0.0)
    for each in questions:
        (subject, property_id, _), (entity,) = each["fact"], each["entities"]
        rows = [[r["entity"], r["property"], r["value_id"]] for r in kb.ask(each["query"])]
        places.append(rows.index(each["fact"]) if each["fact"] in rows else max(TARGETS))
        (found,) = kb.query(
            """MATCH (e:Entity {id: $id}) RETURN e.label IS NOT NULL AS named, CASE WHEN $forward
                 THEN COUNT { (e)-[:ATTRIBUTE {property: $p}]->() }
                 ELSE COUNT { (e)<-[:ATTRIBUTE {property: $p}]-() } END AS equals""",
            {"id": entity, "p": property_id, "forward": entity == subject},
        )
        named.append(found["named"])
        for top in best:
            best[top] += found["named"] * min(top / found["equals"], 1)
    print(f"{title}: {len(questions)} questions, {sum(named)} about an entity that has a name")
    for top, target in TARGETS.items():
        hits = sum(place < top for place in places)
        share = hits / len(questions)
        print(
            f"  in the first {top:2}: {share:.1%} (target {target:.0%}, "
            f"{'met' if share >= target else 'MISSED'}); {hits / sum(named):.1%} of the named; "
            f"{best[top] / len(questions):.1%} with the entity and the property given"
        )


def load_synthetic(kb: KnowledgeBase, size: int) -> None:
    """Beside its own seven statements, every tenth entity points at Q1."""
    with tempfile.TemporaryDirectory() as folder:
        example = write_example(Path(folder), size, snapshots=1)
        with example.snapshots[0].open() as rows, (table := Path(folder, "t.csv")).open("w") as out:
            for row in rows:
                entity, attribute, _ = row.split(",", 2)
                is_member = attribute == "label" and int(entity[1:]) % HUB_EVERY == 0
                out.write(row + f"{entity},member of,Q1\n" * is_member)
        kb.load(table, names=example.folder / "names.csv")


def speed(kb: KnowledgeBase, size: int) -> float:
    if count_tracked(kb.db) != size:
        load_synthetic(kb, size)
    rng = random.Random(0)
    # Half by Zipf's law, and half evenly, so that most have not been asked about before.
    ids = [
        f"Q{int(size ** rng.random()) if n % 2 else rng.randint(1, size)}"
        for n in range(WARM_UP + TIMED)
    ]
    rows = kb.query(
        """UNWIND ['Q1'] + $ids AS id MATCH (e:Entity {id: id})
           RETURN e.label AS label,
             COLLECT { MATCH (e)-[r:ATTRIBUTE]->() RETURN r.name } AS names""",
        {"ids": ids},
    )
    hub = f"who is a member of {rows.pop(0)['label']}?"
    questions = [f"what is the {rng.choice(row['names'])} of {row['label']}?" for row in rows]
    for question in [*questions[:WARM_UP], hub]:
        kb.ask(question)
    print(f"{size:,} synthetic entities")
    median = timed(kb, "any entity", questions[WARM_UP:])
    timed(kb, f"a hub, with over {size // HUB_EVERY:,} links in", [hub] * (TIMED // 5))
    return median


def timed(kb: KnowledgeBase, title: str, questions: list[str]) -> float:
    def cpu_ms() -> float:
        processes = psutil.Process(), psutil.Process(kb.db_status()["pid"])
        return 1000 * sum(sum(each.cpu_times()[:2]) for each in processes)

    times, answered, before = [], 0, cpu_ms()
    for question in questions:
        start = time.perf_counter()
        answered += bool(kb.ask(question))
        times.append(1000 * (time.perf_counter() - start))
    cpu = (cpu_ms() - before) / len(questions)
    hits = statistics.median(db_hits(kb.ask, question) for question in questions[:21])
    print(
        f"  {title}: median {statistics.median(times):.1f} ms, 95th percentile "
        f"{statistics.quantiles(times, n=20)[-1]:.1f} ms, {cpu:.1f} ms of CPU with the server's, "
        f"{hits:,} db hits, {answered} of {len(questions)} answered"
    )
    return statistics.median(times)


def main(sizes: list[int], homes: Path) -> None:
    logging.getLogger("kbgraph").setLevel(logging.ERROR)
    if not sizes and not os.environ.get("KBGRAPH_DATA"):
        print("KBGRAPH_DATA is not set, so there are no real questions to ask.")
    elif not sizes:
        with opened(homes / "notable") as kb:
            answers(kb, Path(os.environ["KBGRAPH_DATA"]))
    medians = {}
    for size in sizes:
        with opened(homes / str(size)) as kb:
            medians[size] = speed(kb, size)
    for size, target in TARGET_MS.items():
        if size in medians:
            verdict = "met" if medians[size] <= target else "MISSED"
            print(f"{size:,}: {medians[size]:.1f} ms (target {target} ms, {verdict})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int)
    parser.add_argument("--home", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as throwaway:
        main(given.sizes, given.home or Path(throwaway))
