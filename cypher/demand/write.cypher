UNWIND range(0, size($ids) - 1) AS i
MATCH (e:Tracked:Entity {id: $ids[i]})
SET e.demand = $demand[i], e.demand_at = $at
