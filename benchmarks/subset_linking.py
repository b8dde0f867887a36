"""Link real questions against a small copy: python -m benchmarks.subset_linking $KBGRAPH_DATA

The real entities are tracked, and the catalogue is their --names. The odd lines are scored, or
with --even those on which the settings were chosen.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import msgspec

from benchmarks.linking import TIMED, questions
from kbgraph import KnowledgeBase
from kbgraph.demand.questions import count_question
from kbgraph.settings import Settings
from tests.cookbook import entities
from tests.helpers import write_table


def command(kb, *arguments):
    line = [sys.executable, "-m", "kbgraph", "--home", kb.home, *arguments]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout


def accuracy(kb, asked, tracked):
    log = kb.home / "questions.jsonl"
    log.write_bytes(msgspec.json.Encoder().encode_lines({"query": q["query"]} for _, q in asked))
    rows = json.loads(command(kb, "link", log, "--format", "json"))
    pairs = [
        (name, set(row["entities"]), tracked & {*q["entities"], *q["not_in_catalog"]})
        for (name, q), row in zip(asked, rows, strict=True)
    ]
    print(f"{'':42}precision  recall  gold links")
    for names in (*((name,) for name in TIMED), TIMED[:2], TIMED):
        ours = [(found, gold) for name, found, gold in pairs if name in names]
        right = sum(len(found & gold) for found, gold in ours)
        found, gold = (sum(map(len, column)) for column in zip(*ours, strict=True))
        title = "all" if names == TIMED else " and ".join(names)
        print(f"{title:42}{right / found:9.3f}{right / gold:8.3f}{gold:12}")


def milliseconds(work, *given):
    start = time.perf_counter()
    work(*given)
    return 1000 * (time.perf_counter() - start)


def speed(kb, texts):
    def new_name(number):
        name = f"Quillon Zorbatek {number}"
        kb.load(write_table(kb.home / f"{number}.csv", [(name, "label", name)]), name=f"n{number}")
        spent = milliseconds(kb.link_text, name)
        assert [link["id"] for link in kb.link_text(name)] == [name]
        return spent

    print(f"link_text, first in a process: {milliseconds(kb.link_text, 'Paris'):.0f} ms")
    linking = [milliseconds(kb.link_text, text) for text in texts]
    counting = [milliseconds(count_question, kb.workspace, ["Q42", "Q183"]) for _ in texts]
    print(f"link_text, warm: {median(linking):.1f} ms")
    print(f"link_text, just after a new name: {median(map(new_name, range(5))):.1f} ms")
    print(f"counting a question: {median(counting):.1f} ms")


def main(data, even):
    records = entities.read(data).records
    asked = [(name, q) for name in TIMED for q in questions(data, name)[even::2]]
    with KnowledgeBase(settings=Settings()).scratch() as kb:
        dump = kb.home / "entities.jsonl"
        dump.write_bytes(msgspec.json.Encoder().encode_lines(records.values()))
        command(kb, "load", dump, "--names", data / "queries" / "catalog.csv.gz")
        accuracy(kb, asked, set(records))
        speed(kb, [q["query"] for _, q in asked[:1000]])


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--even" in sys.argv)
