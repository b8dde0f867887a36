MATCH (e:Entity) WHERE e.id > $after AND e:Tracked
WITH e ORDER BY e.id LIMIT $limit
RETURN collect(e.id) AS ids
