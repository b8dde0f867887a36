MATCH (run:Run {id: $run})
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
SET e += row.properties, e.checks = row.checks + e.checks, e.changes = e.changes + size(row.changes)
SET e.first_seen = datetime({epochSeconds: e.checks[0]})
FOREACH (past IN row.changes |
  CREATE (e)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run)
  SET change = past[2],
      change.since = datetime({epochSeconds: past[0]}),
      change.at = datetime({epochSeconds: past[1]}))
