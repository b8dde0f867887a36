"""Fill a home, and write down what it answers: python make_home.py FOLDER WIKI

This is run by the released code, and so uses only what that has.
"""

import io
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from kbgraph import KnowledgeBase
from kbgraph.synthetic import write_example

QUERIES = [
    "MATCH (e:Tracked) RETURN e {.id, .label, .aliases, .demand, .predicted_update} ORDER BY e.id",
    "MATCH (n:Note)-[r]->(e) RETURN n.text, type(r), e.id, e.mine",
    "MATCH (e:Gone) RETURN e.id, e.label ORDER BY e.id",
    "conflicts",
    "runs",
    "predicted-updates",
    "volatile-attributes",
]


def answers(kb):
    found = {query: kb.query(query) for query in QUERIES}
    found |= {f"show {key}": kb.show(key) + kb.history(key) for key in ("Q5", "Q7", "Q9")}
    found["past"] = kb.show("Q5", as_of="2025-03-01")
    for form in ("csv", "jsonl"):
        kb.export(file := io.StringIO(newline=""), form)
        found[form] = file.getvalue()
    return json.loads(json.dumps(found, default=str))


def table(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["entity,attribute,value", *rows]))
    return path


def main(folder, wiki):
    example = write_example(folder / "example", entities=200)
    with KnowledgeBase(folder / "home") as kb:
        kb.load(example.folder, as_of="2025-07-01")
        kb.seeds(example.log, as_of="2025-07-01")
        kb.train()
        kb.score(as_of="2025-07-01")
        (query := folder / "lamps.rq").write_text("SELECT ?item { ?item wdt:P901 'lamp' }")
        kb.load(source=wiki, sparql=query, name="lamps")
        kb.pin("Q5", "website", "https://mine.example")
        kb.suppress("Q7", "label")
        kb.query(
            "MATCH (e:Tracked {id: 'Q5'}) SET e.mine = 1 CREATE (:Note {text: 'hello'})-[:ON]->(e)",
            write=True,
        )
        # A second source, dated before the first one's checks, which retires an entity.
        table(folder / "ratings" / "2024-01-01.csv", "Q9,rating,C", "Q10,rating,C", "R1,rating,C")
        table(folder / "ratings" / "2024-02-01.csv", "Q9,rating,B")
        table(folder / "ratings" / "2024-03-01.csv", "Q9,rating,A")
        kb.load(folder / "ratings", name="ratings", complete=True)
        kb.load(
            table(folder / "plans.csv", "X1,plan,old"),
            name="plans",
            as_of=datetime(2205, 1, 1, tzinfo=UTC),
        )
        undone = answers(kb)["csv"]
        kb.sync(example.folder, name="tables", all=True)
        (folder / "answers.json").write_text(json.dumps({"now": answers(kb), "undone": undone}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
