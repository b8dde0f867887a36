// Only this wiki's: its ids have the prefix, and no other.
MATCH (e:Entity) WHERE e.named_at IS NOT NULL
  AND left(e.id, size($prefix)) = $prefix AND NOT substring(e.id, size($prefix)) CONTAINS ':'
WITH e ORDER BY e.named_at LIMIT $limit
RETURN collect([e.id, e.named_at]) AS rows
