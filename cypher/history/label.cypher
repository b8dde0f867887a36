// Changed: at its last check, or wholly within the window before it. write/checks keeps this up.
MATCH (e:Tracked) WHERE size(e.checks) > 1
WITH e, head(COLLECT {
  MATCH (e)-[:CHANGED]->(change:Change {kind: 'source'}) RETURN change ORDER BY change.at DESC LIMIT 1
}) AS last
WITH e, last.since.epochSeconds AS since, last.at.epochSeconds AS at
WITH e, since, coalesce(at = e.checks[-1] OR since >= e.checks[-1] - $window, false) AS changed
WHERE e.changed_last_window IS NULL OR e.changed_last_window <> changed
CALL (e, since, changed) {
  SET e.changed_last_window = changed, e.changed_since = since
} IN TRANSACTIONS OF 20000 ROWS
