"""The cookbook's queries, and a way to run one and see what it cost."""

import re
from pathlib import Path
from typing import NamedTuple

from kbgraph.store.read.queries import plain

COOKBOOK = Path(__file__).parents[2] / "docs" / "cookbook.md"
RECIPES = dict(
    re.findall(r"^### ([^\n]+)\n.*?^```cypher\n(.*?)^```", COOKBOOK.read_text("utf-8"), re.M | re.S)
)

# The plan's steps that read every entity, every value or every statement.
_SCAN = re.compile(r"AllNodesScan|AllRelationshipsScan|Scan .*:(Entity|Tracked|Value|ATTRIBUTE)\b")


class Profile(NamedTuple):
    rows: list[tuple]
    db_hits: int
    scans: bool


def profile(kb, query):
    with kb.db.session() as session:
        result = session.run(f"PROFILE {query}")
        rows = [tuple(map(plain, record)) for record in result]
        steps = list(plan_steps(result.consume().profile))
    said = [f"{s['operatorType'].partition('@')[0]} {s['args'].get('Details')}" for s in steps]
    hits = sum(step.get("dbHits", 0) for step in steps)
    return Profile(in_order(rows), hits, any(map(_SCAN.search, said)))


def in_order(rows):
    return sorted(rows, key=repr)


def plan_steps(plan):
    yield plan
    for child in plan.get("children", ()):
        yield from plan_steps(child)
