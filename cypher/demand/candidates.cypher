// What the scheduler knows of some entities, and of those at the heads of the indexes. With a `key`,
// only of those that one source holds.
CALL () {
  UNWIND $ids AS id
  MATCH (e:Entity {id: id}) RETURN e
  UNION
  WITH 1 AS one WHERE $gone
  MATCH (e:Gone) RETURN e
  UNION
  MATCH (e:Tracked) WHERE e.priority IS NOT NULL
  RETURN e ORDER BY e.priority DESC LIMIT $head
  UNION
  MATCH (e:Tracked) WHERE e.demand IS NOT NULL
  RETURN e ORDER BY e.demand DESC LIMIT $head
  UNION
  MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL
  RETURN e ORDER BY e.checked_at LIMIT $head
}
WITH e, CASE WHEN $key IS NULL THEN e.checks[-1] ELSE e[$key] END AS checked
WHERE checked IS NOT NULL
RETURN collect([
  e.id, checked, e.change_rate, e.changes, size(e.checks) + coalesce(e.rechecks, 0),
  e.checks[-1] - e.checks[0], e.demand, e.demand_at.epochSeconds, e.expected_demand, e.scored_at.epochSeconds,
  COUNT { (e)<-[:ATTRIBUTE]-() }, COUNT { (e)-[:ATTRIBUTE]->() }, toFloat(e.popularity),
  head([(e)-[:IN_TOPIC]->(topic) | topic.id]),
  head([(e)-[:IN_TOPIC]->()-[:PART_OF]->(topic) | topic.id])
]) AS rows
