UNWIND range(0, size($ids) - 1) AS i
MATCH (e:Entity {id: $ids[i]})
SET e.expected_demand = $demand[i], e.priority = $priority[i], e.predicted_update = $flagged[i],
  e.scored_at = $now
