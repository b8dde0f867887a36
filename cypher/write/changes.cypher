MATCH (run:Run {id: $run})
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
WITH run, row, e, coalesce(e[$checked], e.checks[-1], $at) AS since
CREATE (e)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run)
SET change = row.change,
    change.since = datetime({epochSeconds: since}),
    // History must keep its order even if the clock, or --as-of, runs backwards.
    change.at = datetime({epochSeconds: CASE WHEN e.checks[-1] > $at THEN e.checks[-1] ELSE $at END})
