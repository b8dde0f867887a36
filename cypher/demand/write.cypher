UNWIND range(0, size($ids) - 1) AS i
MATCH (e:Entity {id: $ids[i]})
SET e.demand = coalesce(e.demand, 0.0) + $demand[i], e.demand_at = datetime({epochSeconds: $at})
