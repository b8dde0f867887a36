// A change keeps to its source's clock, even if the machine's, or --as-of, runs backwards.
MATCH (run:Run {id: $run})
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
WITH run, row, e, coalesce(nullIf(e[$checked], 0), e.checks[-1], $at) AS since
CREATE (e)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run)
SET change = row.change,
    change.since = datetime({epochSeconds: since}),
    change.at = datetime({epochSeconds: CASE WHEN since > $at THEN since ELSE $at END})
