UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
SET e += row.properties
SET e.first_seen = datetime({epochSeconds: e.checks[0]}),
    e.checked_at = datetime({epochSeconds: e.checks[-1]}),
    e.changed_since = CASE WHEN e.changed_since > $now THEN e.checks[-1] ELSE e.changed_since END,
    e.pruned_to = CASE WHEN e.pruned_to > $now THEN e.checks[0] ELSE e.pruned_to END
WITH e
MATCH (e)-[:CHANGED]->(change:Change) WHERE change.at.epochSeconds > $now
SET change.at = e.checked_at,
    change.since = CASE WHEN change.since > e.checked_at THEN e.checked_at ELSE change.since END
