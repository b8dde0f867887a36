// What prune_checks and then prune_changes would take.
MATCH (e:Entity)-[:CHANGED]->(change:Change)
WITH change, CASE WHEN e.checks[1] <= $before THEN [c IN e.checks WHERE c <= $before][-1]
                  WHEN e.sources IS NULL THEN $before ELSE e.pruned_to END AS pruned_to
WHERE change.at.epochSeconds <= pruned_to AND change.at.epochSeconds <= $before
  AND COUNT { (change)--() } = 2 AND size(labels(change)) = 1
  AND all(key IN keys(change) WHERE key IN $keys)
RETURN count(*) AS count
