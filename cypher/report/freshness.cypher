// What decides how stale each of these entities is, and its first-level topic, in the given order.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN collect([
  e.checked_at.epochSeconds, e.change_rate, e.changes, size(e.checks), e.checks[-1] - e.checks[0],
  e.demand, e.demand_at.epochSeconds, e.expected_demand, e.scored_at.epochSeconds,
  head([(e)-[:IN_TOPIC]->()-[:PART_OF]->(topic) | topic.id + ' ' + topic.name])
]) AS rows
