// Times that order nothing else. The runs and the demand come last, as they mark the work undone.
CALL () {
  MATCH (change:Change) WHERE change.at > $now RETURN change AS n
  UNION ALL
  MATCH (n:Entity|Property) WHERE n.named_at > $now.epochSeconds OR n.scored_at > $now RETURN n
  UNION ALL
  MATCH (n:Suggestion|Model|Run) RETURN n
  UNION ALL
  MATCH (n:Entity) WHERE n.demand_at > $now WITH n ORDER BY n.demand RETURN n
}
CALL (n) {
  FOREACH (key IN [k IN $keys WHERE n[k] > $now] | SET n[key] = $now)
  FOREACH (_ IN CASE WHEN n.named_at > $now.epochSeconds THEN [1] END | SET n.named_at = 0)
} IN TRANSACTIONS OF 20000 ROWS
