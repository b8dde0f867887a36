MATCH (e:Tracked) WHERE e.demand > 0
WITH e ORDER BY e.demand DESC, e.id LIMIT $limit
RETURN e.id AS id, e.label AS label, e.demand AS demand,
  coalesce(e.demand_at.epochSeconds, 0) AS demand_at
