// What the scheduler knows of the entities that a source holds: all, those in a file, or the heads
// of the indexes.
CALL () {
  WITH 1 AS one WHERE $everything
  MATCH (e:Tracked) RETURN e
  UNION
  UNWIND $ids AS id
  MATCH (e:Entity {id: id}) RETURN e
  UNION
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
WITH e WHERE e[$key] IS NOT NULL
RETURN collect([
  e.id, e[$key], e.change_rate, e.changes, size(e.checks) + coalesce(e.rechecks, 0), e.checks[-1] - e.checks[0],
  e.demand, e.demand_at.epochSeconds, e.expected_demand, e.scored_at.epochSeconds,
  COUNT { (e)<-[:ATTRIBUTE]-() }, COUNT { (e)-[:ATTRIBUTE]->() }, toFloat(e.popularity),
  head([(e)-[:IN_TOPIC]->(topic) | topic.id]),
  head([(e)-[:IN_TOPIC]->()-[:PART_OF]->(topic) | topic.id])
]) AS rows
