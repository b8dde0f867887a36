"""Write every entity's scores to Neo4j, against UNWIND over maps."""

from datetime import UTC, datetime

import numpy as np

from benchmarks.harness import Bench, Result
from kbgraph import KnowledgeBase
from kbgraph.store.learned.scores import write_predictions
from kbgraph.store.read.entities import held_ids
from tests.helpers import cypher

# The graph's name for each of write_predictions' columns.
_PROPERTIES = {
    "rate": "change_rate",
    "probability": "update_probability",
    "flagged": "predicted_update",
    "attribute": "predicted_attribute",
    "stamp": "score_stamp",
    "demand": "expected_demand",
    "priority": "priority",
}
_UNWIND = (
    "UNWIND $rows AS row MATCH (e:Entity {id: row.id}) "
    "SET e += row.scores, e.scored_at = $now, e.scored_check = e.checks[-1]"
)
_BATCH = 10_000  # as the driver's manual advises


def write_maps(kb: KnowledgeBase, now: datetime, ids: np.ndarray, **columns: np.ndarray) -> None:
    names = [_PROPERTIES[name] for name in columns]
    scores = zip(*(column.tolist() for column in columns.values()), strict=True)
    rows = [
        {"id": i, "scores": dict(zip(names, row, strict=True))}
        for i, row in zip(ids, scores, strict=True)
    ]
    for start in range(0, len(rows), _BATCH):
        kb.db.driver.execute_query(
            _UNWIND, rows=rows[start : start + _BATCH], now=now, database_=kb.db.name
        )


def run(bench: Bench) -> Result:
    kb, now = bench.with_history(), datetime.now(UTC)
    ids = np.array(sorted(held_ids(kb.db)), object)

    def scores(seed: int) -> dict[str, np.ndarray]:
        random = np.random.default_rng(seed)
        return {name: random.random(len(ids)) for name in _PROPERTIES} | {
            "ids": ids,
            "flagged": random.random(len(ids)) < 0.2,
            "attribute": random.choice(["P31", "P106", "label"], len(ids)),
            "stamp": random.integers(2**50, size=len(ids)),
        }

    def stored() -> list[tuple]:
        names = [*_PROPERTIES.values(), "scored_at"]
        return cypher(
            kb, "MATCH (e:Tracked) RETURN [n IN $names | e[n]] ORDER BY e.id", names=names
        )

    old, new = scores(0), scores(1)

    def reset() -> None:
        """Neo4j skips a value that is already there. This also warms both statements up."""
        write_maps(kb, now, **new)
        write_predictions(kb.db, now.replace(year=2000), **old)

    ours = bench.time(lambda: write_predictions(kb.db, now, **new), reset)
    written = stored()
    peer = bench.time(lambda: write_maps(kb, now, **new), reset)
    assert stored() == written
    return Result("write_scores", 1.5, ours, {"UNWIND over maps": peer}, [f"{len(ids):,} entities"])
