UNWIND range(0, size($ids) - 1) AS i
MATCH (e:Entity {id: $ids[i]})
SET e.change_rate = $rate[i], e.update_probability = $probability[i],
  e.predicted_update = $flagged[i], e.predicted_attribute = $attribute[i],
  e.score_stamp = $stamp[i], e.expected_demand = $demand[i], e.priority = $priority[i],
  e.scored_at = $now, e.scored_check = e.checks[-1]
