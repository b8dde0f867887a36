from unittest.mock import patch

from kbgraph.store.database import Transaction
from tests.cookbook.recipes import plan_steps


def db_hits(work, *arguments):
    """Of every statement that a call runs."""
    hits = []

    def profiled(tx, cypher, parameters):
        result = tx._run(f"PROFILE {cypher}", parameters)
        records = list(result)
        hits.extend(step.get("dbHits", 0) for step in plan_steps(result.consume().profile))
        return records

    with patch.object(Transaction, "run_text", profiled):
        work(*arguments)
    return sum(hits)


def said(rows):
    return [(row["label"], row["name"], row["value"]) for row in rows]
