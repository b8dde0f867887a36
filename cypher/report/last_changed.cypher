// The entities of the latest changes.
MATCH (e:Entity)-[:CHANGED]->(change:Change)
WITH e, change ORDER BY change.at DESC, e.id LIMIT $size
RETURN DISTINCT e.id AS id, coalesce(e.label, e.id) AS label
