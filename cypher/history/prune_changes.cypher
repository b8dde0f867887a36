// A change that holds data of the user's stays.
MATCH (e:Entity)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run:Run)
WHERE (change.at.epochSeconds <= e.pruned_to OR e.sources IS NULL) AND change.at.epochSeconds <= $before
  AND COUNT { (change)--() } = 2 AND size(labels(change)) = 1
  AND all(key IN keys(change) WHERE key IN $keys)
CALL (change, run) {
  SET run.pruned = true
  DETACH DELETE change
} IN TRANSACTIONS OF 20000 ROWS
RETURN count(*) AS count
