// The most asked of the entities that are only mentioned.
MATCH (e:Entity&!Tracked&!Gone) WHERE e.demand > 0 AND NOT EXISTS { (e)-[:MERGED_INTO]->() }
WITH e ORDER BY e.demand DESC, e.id LIMIT $limit
RETURN e.id AS id, e.label AS label, e.demand AS demand,
  coalesce(e.demand_at.epochSeconds, 0) AS demand_at
