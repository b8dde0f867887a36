MATCH (e:Entity) WHERE e.named_at IS NOT NULL
WITH e ORDER BY e.named_at LIMIT $limit
RETURN collect([e.id, e.named_at]) AS rows
